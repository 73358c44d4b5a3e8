dnl What the macros of Autoconf, Automake, Libtool and pkg-config come to on a
dnl machine that has all that a project asks for. A macro that is not here, nor
dnl in the project, is a program that is not followed. The `ac_` commands are
dnl those of Configure.cpp.

m4_define([m4_ifval], [m4_if([$1], [], [$3], [$2])])
m4_define([m4_ifvaln], [m4_ifval([$1], [$2], [$3])
])
m4_define([m4_ifnblank], [m4_ifval([$1], [$2], [$3])])
m4_define([m4_ifblank], [m4_ifval([$1], [$3], [$2])])
m4_define([m4_default], [m4_ifval([$1], [$1], [$2])])
m4_define([m4_ifndef], [m4_ifdef([$1], [$3], [$2])])
m4_define([m4_do], [$1[]$2[]$3[]$4[]$5[]$6[]$7[]$8[]$9])
m4_define([m4_normalize], [$1])
m4_define([m4_flatten], [$1])
m4_define([m4_quote], [[$*]])
m4_define([m4_foreach], [_foreach([$1], [$3], $2)])
m4_define([_foreach], [m4_ifval([$3],
  [m4_define([$1], [$3])$2[]_foreach([$1], [$2], m4_shift(m4_shift(m4_shift($@))))])])
m4_define([m4_esyscmd], [`ac_unknown`])
m4_define([m4_esyscmd_s], [`ac_unknown`])

m4_define([AS_IF], [if $1; then :
$2
_else(m4_shift(m4_shift($@)))fi
])
m4_define([_else], [m4_if([$#], [1], [else :
$1
], [elif $1; then :
$2
m4_if([$#], [2], [], [_else(m4_shift(m4_shift($@)))])])])
m4_define([AS_CASE], [case $1 in
_cases(m4_shift($@))esac
])
m4_define([_cases], [m4_if([$#], [1], [*) $1
;;
], [$1) $2
;;
m4_if([$#], [2], [], [_cases(m4_shift(m4_shift($@)))])])])
m4_define([AS_VAR_IF], [AS_IF([test "x${$1}" = x""$2], [$3], [$4])])
m4_define([AS_VAR_SET], [$1=$2])
m4_define([AS_VAR_COPY], [$1=${$2}])
m4_define([AS_VAR_APPEND], [$1=${$1}$2])
m4_define([AS_VAR_SET_IF], [AS_IF([test "${$1+set}" = set], [$2], [$3])])
m4_define([AS_ECHO], [echo $1])
m4_define([AS_ECHO_N], [echo -n $1])
m4_define([AS_UNSET], [unset $1])
m4_define([AS_EXIT], [exit 1])
m4_define([AS_HELP_STRING], [])
m4_define([AC_HELP_STRING], [])
m4_define([AC_MSG_ERROR], [exit 1])
m4_define([AC_MSG_FAILURE], [exit 1])

m4_define([AC_INIT], [PACKAGE="$1" PACKAGE_NAME="$1" VERSION=1 PACKAGE_VERSION=1
AC_SUBST([PACKAGE])AC_SUBST([PACKAGE_NAME])AC_SUBST([VERSION])AC_SUBST([PACKAGE_VERSION])
prefix=/usr/local exec_prefix=/usr/local libdir=/usr/local/lib includedir=/usr/local/include
AC_SUBST([prefix])AC_SUBST([exec_prefix])AC_SUBST([libdir])AC_SUBST([includedir])
OBJEXT=o EXEEXT= DEFS= SET_MAKE= cross_compiling=no srcdir=.
AC_SUBST([OBJEXT])AC_SUBST([EXEEXT])AC_SUBST([DEFS])AC_SUBST([SET_MAKE])
AC_SUBST([CPPFLAGS])AC_SUBST([CFLAGS])AC_SUBST([CXXFLAGS])AC_SUBST([LDFLAGS])AC_SUBST([LIBS])
AC_SUBST([CC], [${CC:-gcc}]) AC_SUBST([CXX], [${CXX:-g++}]) AC_SUBST([AR], [ar])
AC_SUBST([RANLIB], [ranlib]) AC_SUBST([SHELL], [])
AC_SUBST([SED], [sed]) AC_SUBST([GREP], [grep]) AC_SUBST([EGREP], ["grep -E"])
AC_SUBST([PKG_CONFIG], [pkg-config]) AC_SUBST([MKDIR_P], ["mkdir -p"])
AC_SUBST([AM_V_GEN], []) AC_SUBST([AM_V_at], []) AC_SUBST([AM_V_CC], []) AC_SUBST([AM_V_CXX], [])
GCC=yes GXX=yes
])
m4_define([AC_CANONICAL_HOST], [case `uname -s` in
Darwin) host_os=darwin ;; MINGW*) host_os=mingw32 ;; *) host_os=linux-gnu ;;
esac
host_cpu=x86_64 host=x86_64-pc-$host_os
build_cpu=$host_cpu build_os=$host_os build=$host
target_cpu=$host_cpu target_os=$host_os target=$host
AC_SUBST([host_cpu])AC_SUBST([host_os])AC_SUBST([build_cpu])AC_SUBST([target_cpu])
])
m4_define([AC_CANONICAL_BUILD], [AC_CANONICAL_HOST])
m4_define([AC_CANONICAL_TARGET], [AC_CANONICAL_HOST])
m4_define([AC_CANONICAL_SYSTEM], [AC_CANONICAL_HOST])
m4_define([LT_INIT], [AC_SUBST([LIBTOOL], [libtool])])
m4_define([AC_PROG_LIBTOOL], [LT_INIT])
m4_define([AM_PROG_LIBTOOL], [LT_INIT])
m4_define([AC_OPENMP], [AC_SUBST([OPENMP_CFLAGS], [-fopenmp]) AC_SUBST([OPENMP_CXXFLAGS], [-fopenmp])])

m4_define([_option], [AS_IF([test "${$1+set}" = set], [$2="${$1}"
$3], [$4])])
m4_define([AC_ARG_ENABLE], [_option(AS_TR_SH([enable_$1]), [enableval], [$3], [$4])])
m4_define([AC_ARG_WITH], [_option(AS_TR_SH([with_$1]), [withval], [$3], [$4])])
m4_define([AC_ARG_VAR], [AC_SUBST([$1])])
m4_define([AC_DEFINE], [ac_define "[$1]" "m4_if([$#], [1], [1], [[$2]])"])
m4_define([AC_DEFINE_UNQUOTED], [AC_DEFINE($@)])
m4_define([AM_CONDITIONAL],
  [AS_IF([$2], [AC_SUBST([$1_TRUE], [""]) AC_SUBST([$1_FALSE], ["[#]"])],
               [$1_TRUE="[#]" $1_FALSE=""])])
m4_define([AM_COND_IF], [AS_IF([test -z "${$1_TRUE}"], [$2], [$3])])
m4_define([AC_CONFIG_FILES], [ac_config_files "$1"])
m4_define([AC_OUTPUT], [AC_CONFIG_FILES([$1])])
m4_define([AC_CACHE_VAL], [$2])
m4_define([AC_CACHE_CHECK], [$3])

m4_define([AC_PATH_PROG], [AC_SUBST([$1])for ac_name in $2; do
case $ac_name in *nvcc) ac_found=`which $ac_name` ;; *) ac_found=$ac_name ;; esac
$1=${$1:-$ac_found}
done
])
m4_define([AC_PATH_PROGS], [AC_PATH_PROG([$1], [$2])])
m4_define([AC_PATH_TOOL], [AC_PATH_PROG([$1], [$2])])
m4_define([AC_CHECK_PROGS], [AC_PATH_PROG([$1], [$2])])
m4_define([AC_CHECK_TOOL], [AC_PATH_PROG([$1], [$2])])
m4_define([AC_CHECK_PROG], [AC_SUBST([$1], ["$3"])])

m4_define([AC_CHECK_LIB], [AS_TR_SH([ac_cv_lib_$1_$2])=yes
m4_default([$3], [LIBS="-l$1 $LIBS"
ac_define AS_TR_CPP([HAVE_LIB$1]) 1])
])
m4_define([AC_SEARCH_LIBS], [for ac_name in $2; do LIBS="-l$ac_name $LIBS"; done
$3
])
m4_define([AC_CHECK_HEADER], [AS_TR_SH([ac_cv_header_$1])=yes
$2
])
m4_define([AC_CHECK_HEADERS], [ac_have "$1"
$2
])
m4_define([AC_CHECK_FILE], [AS_IF([test -r $1], [$2], [$3])])
m4_define([_try], [AS_IF([ac_try $CC $CFLAGS $CXXFLAGS], [$1], [$2])])
m4_define([AC_CHECK_FUNC], [_try([$2], [$3])])
m4_define([AC_CHECK_FUNCS], [_try([$2], [$3])])
m4_define([AC_CHECK_DECL], [_try([$2], [$3])])
m4_define([AC_CHECK_DECLS], [_try([$2], [$3])])
m4_define([AC_COMPILE_IFELSE], [_try([$2], [$3])])
m4_define([AC_LINK_IFELSE], [_try([$2], [$3])])
m4_define([AC_RUN_IFELSE], [_try([$2], [$3])])
m4_define([AC_PREPROC_IFELSE], [_try([$2], [$3])])
m4_define([AC_TRY_COMPILE], [_try([$3], [$4])])
m4_define([AC_TRY_LINK], [_try([$3], [$4])])
m4_define([AC_TRY_RUN], [_try([$2], [$3])])
m4_define([AX_CXX_COMPILE_STDCXX], [AC_SUBST([HAVE_CXX$1], [1])])
m4_define([AX_CHECK_COMPILE_FLAG], [AS_IF([ac_try "$1"], [$2], [$3])])
m4_define([PKG_CHECK_MODULES], [AC_SUBST([$1_CFLAGS], [`pkg-config "$2"`])
AC_SUBST([$1_LIBS], [`pkg-config "$2"`])
$3
])
