// The voxels as one bit each, set where a voxel is inside. Words run along x, then y, then z. A row
// ends in at least one clear bit and a plane in at least one clear row, so whatever lies just
// beyond the volume, on either side, reads as outside with no test. That is what caps the surface.

typedef struct {
  int columns, rows, slices;  // Of the whole volume.
  int row_words;
  int plane_words;  // Whole blocks.
  int first_slice;  // The slice that plane 0 stands for; it may be negative.
  int open;
} Lattice;

#if WORD_BITS == 64
typedef ulong word;
#else
typedef uint word;
#endif
