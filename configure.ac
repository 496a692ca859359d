AC_PREREQ([2.69])
AC_INIT([cuvet], [0.3.0])
AC_CONFIG_SRCDIR([lib/cuvet.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Werror -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
: "${AR_FLAGS=cr}"
LT_INIT([disable-static])
CUVET_CUDA

PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11], [],
  [AC_MSG_ERROR([Jansson is missing: install libjansson-dev (Debian) or jansson-devel (RPM)])])
PKG_CHECK_MODULES([KMOD], [libkmod], [],
  [AC_MSG_ERROR([libkmod is missing: install libkmod-dev (Debian) or kmod-devel (RPM)])])
PKG_CHECK_MODULES([ELF], [libelf], [],
  [AC_MSG_ERROR([libelf is missing: install libelf-dev (Debian) or elfutils-libelf-devel (RPM)])])
PKG_CHECK_MODULES([DW], [libdw], [],
  [AC_MSG_ERROR([libdw is missing: install libdw-dev (Debian) or elfutils-devel (RPM)])])
PKG_CHECK_MODULES([INIH], [inih], [],
  [AC_MSG_ERROR([inih is missing: install libinih-dev (Debian) or inih-devel (RPM)])])
PKG_CHECK_MODULES([ZLIB], [zlib], [],
  [AC_MSG_ERROR([zlib is missing: install zlib1g-dev (Debian) or zlib-devel (RPM)])])
AC_CHECK_LIB([iberty], [cplus_demangle_v3_callback], [AC_SUBST([IBERTY_LIBS], [-liberty])],
  [AC_MSG_ERROR([libiberty is missing: install libiberty-dev (Debian) or binutils-devel (RPM)])])
AC_CHECK_HEADERS([libiberty/demangle.h])
PKG_CHECK_MODULES([CHECK], [check >= 0.12], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

CUVET_DIRECTORY([modulefiledir], [the modulefile], [modules/modulefiles])
CUVET_DIRECTORY([bashcompletiondir], [bash completion], [bash-completion/completions])

# This is in config.h so that a new --prefix rebuilds the code that reads cuvet.conf.
site_directory=$(test "$prefix" != NONE || prefix=$ac_default_prefix; eval "echo \"$sysconfdir\"")
AC_DEFINE_UNQUOTED([SYSCONFDIR], ["$site_directory"], [The directory of cuvet.conf.])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

# Outside /usr a program must be told where libcuvet is. gcc and nvcc both take -Xlinker.
AS_CASE([$prefix], [/usr | /usr/], [PC_RPATH=], [PC_RPATH='-Xlinker -rpath=${libdir}'])
AC_SUBST([PC_RPATH])

AC_CONFIG_FILES([Makefile lib/cuvet.pc])
AC_OUTPUT

AC_MSG_NOTICE([cuvet $VERSION
  prefix          $prefix
  CUDA            $cuda_summary
  unit tests      $have_check (they need Check)])
