! The file that Fortran clients include.
      include 'ceed/fortran.h'
