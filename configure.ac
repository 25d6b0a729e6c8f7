AC_INIT([simshard], [1.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install the package pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing: install the package pkg-config])])

PKG_CHECK_MODULES([SIMGRID], [simgrid >= 3.32], [],
    [AS_IF([found=`$PKG_CONFIG --modversion simgrid 2>/dev/null`],
        [AC_MSG_ERROR([SimGrid $found is too old: simshard needs 3.32 or later, as in Debian 12 and Ubuntu 24.04])],
        [AC_MSG_ERROR([SimGrid 3.32 or later is missing: install the package libsimgrid-dev])])])
PKG_CHECK_EXISTS([libcjson], [],
    [AC_MSG_ERROR([cJSON is missing: install the package libcjson-dev])])
PKG_CHECK_MODULES([CJSON], [libcjson])
# libcsv has no pkg-config file, and on Apple silicon the compiler does not search Homebrew's prefix.
AS_IF([brew_prefix=`brew --prefix 2>/dev/null` && test -r "$brew_prefix/include/csv.h"],
    [CPPFLAGS="$CPPFLAGS -isystem $brew_prefix/include" LDFLAGS="$LDFLAGS -L$brew_prefix/lib"])
AC_CHECK_HEADER([csv.h], [], [AC_MSG_ERROR([libcsv is missing: install the package libcsv-dev])])
AC_SEARCH_LIBS([csv_init], [csv], [],
    [AC_MSG_ERROR([libcsv is missing: install the package libcsv-dev])])
PKG_CHECK_MODULES([CMINPACK], [cminpack], [],
    [AC_MSG_ERROR([cminpack is missing: install the package libcminpack-dev])])
# macOS has Expat too, but not always its pkg-config file.
PKG_CHECK_MODULES([EXPAT], [expat], [], [AC_CHECK_LIB([expat], [XML_ParserCreate], [EXPAT_LIBS=-lexpat],
    [AC_MSG_ERROR([Expat is missing: install the package libexpat1-dev])])])
PKG_CHECK_MODULES([YAML], [yaml-0.1], [],
    [AC_MSG_ERROR([libyaml is missing: install the package libyaml-dev])])
PKG_CHECK_MODULES([TOML], [tomlplusplus >= 3], [],
    [AC_MSG_ERROR([toml++ is missing: install the package libtomlplusplus-dev])])
AC_LANG_PUSH([C++])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([@%:@include <cstddef>])], [],
    [AC_MSG_ERROR([a C++ compiler is missing: install the package g++])])
AC_LANG_POP([C++])
# Programs are linked as C, with CFLAGS, so the one C++ file's runtime has to be named.
AC_SEARCH_LIBS([__gxx_personality_v0], [stdc++ c++], [],
    [AC_MSG_ERROR([the C++ runtime is missing: install the package g++])])
AC_SEARCH_LIBS([log1p], [m])
AC_SEARCH_LIBS([iconv_open], [iconv])
# Only `make check` needs CUnit, and make expands these flags only when it builds a unit test.
PKG_CHECK_MODULES([CUNIT], [cunit], [],
    [CUNIT_CFLAGS='$(error CUnit is missing: install the package libcunit1-dev and configure again)'])

AC_ARG_WITH([chartjs],
    [AS_HELP_STRING([--with-chartjs=PATH], [Chart.js 3 or 4, for the charts of --report])],
    [], [with_chartjs=check])
AC_MSG_CHECKING([for Chart.js])
CHARTJS=
AS_CASE([$with_chartjs],
    [no], [],
    [yes|check], [for file in chart.min.js chart.umd.js chart.umd.min.js; do
        AS_IF([test -r /usr/share/javascript/chart.js/$file],
            [CHARTJS=/usr/share/javascript/chart.js/$file])
    done],
    [AS_IF([test -f "$with_chartjs"], [CHARTJS=$with_chartjs],
        [AC_MSG_ERROR([--with-chartjs: $with_chartjs is not a file])])])
AC_MSG_RESULT([${CHARTJS:-no}])
AS_CASE([$with_chartjs:$CHARTJS],
    [yes:], [AC_MSG_ERROR([Chart.js is missing: install the package libjs-chart.js])],
    [check:], [AC_MSG_WARN([reports will have no charts: install the package libjs-chart.js])])
AC_SUBST([CHARTJS])
AC_SUBST([CHARTJS_ENTRY], [${CHARTJS:+chart.js=$CHARTJS}])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wconversion"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
