# `cpack` in the build folder makes a .deb of what Install.cmake installs.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The conecl developers" CACHE STRING "The maintainer of the package")
# All but the MPI module, which must be built against the MPI of the cluster that runs it.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} conecl Unspecified /)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
string(CONCAT CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Turns projections into volumes by the FDK method, and volumes into meshes.\n"
  "This package holds the command, the C++ library and its headers.")
# The libraries are read off the binaries. A driver is loaded only at run time, so it is named here.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
