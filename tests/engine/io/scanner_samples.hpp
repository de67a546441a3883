#pragma once

// A scan of four views of 6 x 4 pixels, as each kind of scanner describes it.

namespace conecl::test {

inline const char* const nikon = R"([XTekCT]
Name=part [2] #a
InputSeparator=_
SrcToObject=100.5
SrcToDetector=402
DetectorPixelsX=6
DetectorPixelsY=4
DetectorPixelSizeX=0.2
DetectorPixelSizeY=0.25
WhiteLevel=60000
Projections=4
InitialAngle=5
AngularStep=90
[DICOM]
DICOMTags=<?xml version="1"?>
)";

inline const char* const bruker = R"([System]
Camera Pixel Size (um)=    50.0
[Acquisition]
Filename Prefix=fish~00
Number Of Files=    4
Number of Rows= 4
Number of Columns= 6
Camera binning=2x2
Image Pixel Size (um)=25.01
Object to Source (mm)=40.5
Camera to Source (mm)=162
Optical Axis (line)=2
Rotation Direction=CW
Scanning Trajectory=ROUND
Rotation Step (deg)=50.5
[Reconstruction]
Postalignment=1.50
Filename Prefix=fish_rec
)";

inline const char* const waygate = R"([Geometry]
FDD=800
FOD=100
VoxelSizeX=0.025
cx=3.25
cy=1
[CalibValue]
NumberImages=18
[CT]
NumberImages=4
RotationSector=360
[Image]
DimX=6
DimY=4
FreeRay=9000
)";

// The second view's matrix, worked by hand: u = 150 (-z) / (100 - x) - 2, v = 150 y / (100 - x)
// - 1.
inline const char* const rtk = R"(<?xml version="1.0"?>
<!DOCTYPE RTKGEOMETRY>
<RTKThreeDCircularGeometry version="3">
  <SourceToIsocenterDistance>100</SourceToIsocenterDistance>
  <SourceToDetectorDistance>150</SourceToDetectorDistance>
  <Projection><GantryAngle>0</GantryAngle></Projection>
  <Projection>
    <GantryAngle>90</GantryAngle>
    <ProjectionOffsetX>2</ProjectionOffsetX>
    <ProjectionOffsetY>1</ProjectionOffsetY>
    <Matrix>-2 0 150 200  -1 -150 0 100  1 0 0 -100</Matrix>
  </Projection>
</RTKThreeDCircularGeometry>
)";

}  // namespace conecl::test
