#!/usr/bin/env python3
"""Prints conecl's Bhattacharyya distances beside OpenCV's, and fails if they differ.

Usage: opencv_check.py CONECL A B..., with 8-bit pictures that are all grey or all colour.
"""

import json
import subprocess
import sys

import cv2


def histogram(name: str) -> cv2.typing.MatLike:
    picture = cv2.imread(name, cv2.IMREAD_ANYCOLOR)
    if picture is None:
        sys.exit(f"OpenCV cannot read {name}")
    if picture.ndim == 2:
        return cv2.calcHist([picture], [0], None, [64], [0, 256])
    return cv2.calcHist([picture], [0, 1, 2], None, [8] * 3, [0, 256] * 3).ravel()


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    program, reference, *candidates = sys.argv[1:]
    command = [program, "compare", reference, *candidates, "--no-keypoints", "--json"]
    for entry in json.loads(subprocess.check_output(command)):
        ours = entry["bhattacharyya"]
        theirs = cv2.compareHist(
            histogram(reference), histogram(entry["file"]), cv2.HISTCMP_BHATTACHARYYA
        )
        print(f"{entry['file']}: {ours:.7f}, OpenCV {theirs:.7f}")
        if not abs(ours - theirs) < 1e-6:
            sys.exit("they differ")


if __name__ == "__main__":
    main()
