#include "../../../lib/Driver/FixCheck/FixCheck.h"
#include "../../../lib/Driver/CudaMentions.h"
#include "../../../lib/Driver/SourceRunner.h"
#include "TestProject.h"
#include "cudalint/Build/Readers.h"
#include <gmock/gmock.h>

namespace cudalint {
namespace {

/// Replaces the first \p Old in a file.
struct Change {
  std::string Path, Old, New;
};
using Changes = std::vector<Change>;

/// "confirmed", or the verdict and its reason, for each fix.
std::vector<std::string> verdictsOn(const TestFiles &Contents,
                                    const std::vector<Changes> &Wanted,
                                    bool AreSafe = true) {
  FileStore Files = testProject(Contents);
  std::vector<std::string> Paths;
  for (const auto &[Path, Text] : Contents)
    Paths.push_back("/project/" + Path);
  std::deque<Fix> Fixes;
  std::vector<const Fix *> Pointers;
  for (const Changes &Each : Wanted) {
    Pointers.push_back(&Fixes.emplace_back(Fix{AreSafe}));
    for (const auto &[Path, Old, New] : Each) {
      const SourceFile *File = Files.read("/project/" + Path);
      uint32_t At = File->contents().find(Old);
      EXPECT_NE(At, NoIndex) << Old;
      Fixes.back().Edits.push_back(
          {{File, At, uint32_t(At + Old.size())}, New});
    }
  }
  BuildOptions ForBuilds;
  BuildModel Builds = readBuilds(Files, Paths, ForBuilds);
  CacheFolder NoCache("", "");
  SourceInputs Project{
      Files,      Builds, Paths, Paths, ForBuilds.Toolkits.back(),
      /*Jobs=*/0, NoCache};
  SourceRunner Runner(Project);
  MentionIndex Index(Files, Paths);
  SourceAnalysis Sources = analyzeSources(Runner, Index);
  FixVerdicts Verdicts = judgeFixes(
      Pointers, {Project, ForBuilds, RuleOptions(),
                 [&]() -> const SourceAnalysis & { return Sources; }});
  std::vector<std::string> Result;
  for (const FixVerdict &Each : Verdicts.OfFix)
    Result.push_back(
        std::array{"confirmed", "unconfirmed: ", "broken: "}[int(Each.Is)] +
        Each.Reason);
  return Result;
}

struct Insertion {
  /// The new text goes in place of its `/**/`.
  std::string Source, New, Verdict;
};

void expectVerdicts(const std::vector<Insertion> &Rows, TestFiles Others = {}) {
  for (const auto &[Source, New, Verdict] : Rows) {
    Others["a.cu"] = Source + "\n";
    EXPECT_EQ(verdictsOn(Others, {{{"a.cu", "/**/", New}}}).front(), Verdict)
        << Source << "\nwith " << New;
  }
}

const char *const Plain = "void f() { /**/ }";
const char *const Unparsed = "broken: a.cu does not parse";

TEST(FixCheck, NewCodeMustParse) {
  expectVerdicts({
      {Plain, "if (cudaGetLastError()) abort();", "confirmed"},
      {Plain, "if (cudaGetLastError() abort();", Unparsed},
      {Plain, "{ abort();", Unparsed},
      {Plain, "abort()", Unparsed},
      {"void f(int n) { if (n) f(0); /**/ else f(1); }", "abort();", Unparsed},
      {"void f(int n) { if (n) f(0); /**/ else f(1); }", "if (n) abort();",
       "broken: an 'else' belongs to another 'if'"},
      {"void f() { 1 2 3; /**/ }", "abort();", "confirmed"},
      {"#if 0\nvoid f() { /**/ }\n#endif", "abort();",
       "unconfirmed: no known compile reads the new text"},
  });
}

TEST(FixCheck, NamesMustResolve) {
  const char *Undeclared = "broken: 'check' is used where it is not declared";
  expectVerdicts({
      {"void check() {} void f() { /**/ }", "check();", "confirmed"},
      {"void f() { /**/ } void check() {}", "check();", Undeclared},
      {"namespace n { void check() {} } void f() { /**/ }", "check();",
       Undeclared},
      {"void f() { /**/ }\n#define check()", "check();", Undeclared},
      {"void check() {} void f(int check) { /**/ }", "check();",
       "broken: 'check' is a variable here, and is called"},
      {"void check() {} void f() { /**/ }", "check(1);",
       "broken: 'check' does not take these arguments"},
      {"template <class T> void g() { T t; } void f() { /**/ }",
       "exit(sizeof(T));", "broken: 'T' is used where it is not declared"},
      {"void f(int n) { [] { /**/ }(); }", "exit(n);",
       "broken: a lambda uses 'n' without capturing it"},
      {"void f(int n) { [&] { /**/ }(); }", "exit(n);", "confirmed"},
      {"#define START() do { /**/ } while (0)\n#define CHECK() check()\n"
       "void f() { START(); } void check() {}",
       "CHECK();", Undeclared},
  });
}

TEST(FixCheck, NamesFromHeadersThatAreNotRead) {
  const char *Print = "fputs(\"x\", stderr);";
  const char *Doubt = "unconfirmed: 'fputs' may not be declared";
  expectVerdicts({
      {Plain, Print, Doubt},
      {"#include <cstdio>\nvoid f() { /**/ }", Print, "confirmed"},
      {"#include <iostream>\nvoid f() { /**/ }", Print, "confirmed"},
      {"void f() { /**/ }\n#include <cstdio>", Print, Doubt},
      {"#include <iostream>\nvoid f() { /**/ }", "cerr << 1;",
       "unconfirmed: 'cerr' may not be declared"},
      {"#include <iostream>\nusing namespace std; void f() { /**/ }",
       "cerr << 1;", "confirmed"},
      {"#include <x.h>\nvoid f() { /**/ }", "CHECK();",
       "unconfirmed: 'CHECK' may not be declared"},
      {"#include <x.h>\nvoid f() { /**/ } void g() { CHECK(); }", "CHECK();",
       "confirmed"},
      {"void f() { /**/ }\n#include <x.h>\nvoid g() { CHECK(); }", "CHECK();",
       "unconfirmed: 'CHECK' may not be declared"},
      {"#include <ATen/cuda/CUDAContext.h>\nvoid f() { /**/ }",
       "C10_CUDA_KERNEL_LAUNCH_CHECK();", "confirmed"},
  });
}

TEST(FixCheck, OneFixCannotLeanOnAnother) {
  EXPECT_THAT(verdictsOn({{"a.cu", "/*0*/\nvoid f() { /*1*/ f(); /*2*/ }\n"}},
                         {{{"a.cu", "/*0*/", "#include <cstdio>"},
                           {"a.cu", "/*1*/", "puts(\"\");"}},
                          {{"a.cu", "/*2*/", "puts(\"\");"}}}),
              testing::ElementsAre("confirmed",
                                   "unconfirmed: 'puts' may not be declared"));
}

TEST(FixCheck, IncludesMustFitEveryUnit) {
  Changes Adds = {{"a.h", "/*0*/", "#include <cstdio>"},
                  {"a.h", "/*1*/", "puts(\"\");"}};
  auto With = [&](const char *Name, const char *Includer) {
    return verdictsOn({{"a.h", "/*0*/\n#ifdef __CUDACC__\nvoid f() { /*1*/ }\n"
                               "#endif\n"},
                       {"a.cu", "#include \"a.h\"\n"},
                       {Name, Includer}},
                      {Adds})
        .front();
  };
  EXPECT_EQ(With("b.cpp", "#include \"a.h\"\nint n;\n"), "confirmed");
  EXPECT_EQ(With("b.c", "#include \"a.h\"\n"),
            "broken: a C file includes <cstdio>");
  EXPECT_EQ(With("b.cu", "namespace n {\n#include \"a.h\"\n}\n"),
            "broken: <cstdio> is included within braces");
}

TEST(FixCheck, JumpsNeedTheirTargets) {
  expectVerdicts({
      {Plain, "break;", "broken: a 'break' is in no loop"},
      {"void f() { for (;;) { /**/ } }", "break;", "confirmed"},
      {"void f() { for (;;) [] { /**/ }(); }", "break;",
       "broken: a 'break' is in no loop"},
      {"void f(int n) { switch (n) { default: /**/ } }", "continue;",
       "broken: a 'continue' is in no loop"},
      {Plain, "goto end;", "broken: there is no label 'end'"},
      {"void f() { /**/ end:; }", "goto end;", "confirmed"},
      {"void f() { /**/ int n = 0; end:; }", "goto end;",
       "broken: a 'goto' passes an initialisation"},
      {"void f() {\n#pragma omp parallel\n{ /**/ } }", "return;",
       "broken: a 'return' leaves an OpenMP region"},
  });
}

TEST(FixCheck, ReturnsMustFit) {
  const char *Status = "if (cudaError_t e = cudaGetLastError()) return e;";
  const char *Doubt = "unconfirmed: a returned value may not fit its function";
  const char *NoResult = "broken: a function with no result returns a value";
  expectVerdicts({
      {Plain, "return;", "confirmed"},
      {Plain, Status, NoResult},
      {"struct S { S() { /**/ } };", Status, NoResult},
      {"int f() { [] { /**/ }(); return 0; }", Status, NoResult},
      {"int f() { /**/ return 0; }", "return;",
       "broken: a 'return' lacks its value"},
      {"int f() { /**/ return 0; }", "return -1;", "confirmed"},
      {"cudaError_t f() { /**/ return cudaSuccess; }", Status, "confirmed"},
      {"cudaError_t f() { /**/ return cudaSuccess; }", "return 1;", Doubt},
      {"float *f() { /**/ return 0; }", Status, Doubt},
      {"auto f() { /**/ return 1.5; }", "return 1;", Doubt},
  });
}

TEST(FixCheck, NotEveryFunctionMayThrow) {
  expectVerdicts({
      {Plain, "throw 1;", "confirmed"},
      {"struct S { ~S() { /**/ } };", "throw 1;",
       "broken: a destructor throws"},
      {"struct S { ~S() noexcept(false) { /**/ } };", "throw 1;", "confirmed"},
      {"struct S { ~S() { try { /**/ } catch (...) {} } };", "throw 1;",
       "confirmed"},
      {"void f() noexcept { /**/ }", "throw 1;",
       "broken: a noexcept function throws"},
      {"void f() { []() noexcept { /**/ }(); }", "throw 1;",
       "broken: a noexcept function throws"},
  });
}

TEST(FixCheck, DeviceCodeLacksTheHost) {
  const char *Both = "void check() {} __host__ __device__ void f() { /**/ }";
  expectVerdicts({
      {Both, "throw 1;", "broken: device code throws"},
      {Both, "exit(1);", "broken: device code uses 'exit'"},
      {Both, "check();", "broken: device code calls 'check'"},
      {Both, "\n#ifndef __CUDA_ARCH__\ncheck();\n#endif\n", "confirmed"},
  });
}

TEST(FixCheck, DeclarationsMustNotClash) {
  expectVerdicts({
      {"void f() { int e; /**/ }", "int e = 0;",
       "broken: 'e' is declared twice"},
      {"void f() { int e; /**/ }", "{ int e = 0; }", "confirmed"},
      {"int e; void f() { /**/ ++e; }", "int e = 0;",
       "broken: the new 'e' hides another"},
      {"void f(int n) { switch (n) { case 0: /**/ default:; } }", "int e = 0;",
       "broken: a jump passes the initialisation of 'e'"},
  });
}

TEST(FixCheck, EachSwitchNearAFixIsTried) {
  expectVerdicts(
      {{"void f(int n) {\n#ifdef G\nif (n)\n#endif\nf(0); /**/\n#ifdef G\n"
        "else f(1);\n#endif\n}",
        "abort();", Unparsed},
       {"#ifndef G\n#define CHECK() abort()\n#endif\nvoid f() { /**/ }",
        "CHECK();", "broken: 'CHECK' is used where it is not declared"}},
      {{"Makefile", "ifdef G\nD = -DG\nendif\na.o:\n\tnvcc $(D) -c a.cu\n"}});
}

TEST(FixCheck, CallsMustLink) {
  const char *Source = "void check(); inline void outer() { check(); }\n"
                       "int main() { /**/ }";
  auto Linking = [](const std::string &Recipe) {
    return TestFiles{{"Makefile", "all:\n\t" + Recipe + "\n"},
                     {"check.cu", "void check() {}\n"}};
  };
  expectVerdicts(
      {{Source, "check();", "confirmed"}, {Source, "outer();", "confirmed"}},
      Linking("nvcc a.cu check.cu -o one"));
  expectVerdicts({{Source, "check();", "broken: 'two' lacks 'check'"},
                  {Source, "outer();", "broken: 'two' lacks 'check'"},
                  {"#include <cuda.h>\nint main() { /**/ }", "cuInit(0);",
                   "broken: 'one' lacks -lcuda"}},
                 Linking("nvcc a.cu check.cu -o one; nvcc a.cu -o two"));
  expectVerdicts({{Source, "check();", "unconfirmed: 'one' may lack 'check'"}},
                 Linking("nvcc a.cu -lother -o one"));
  expectVerdicts({{Source, "check();", "broken: 'one' lacks 'check'"}},
                 Linking("nvcc -lib a.cu -o liba.a; nvcc liba.a -o one"));
}

const TestFiles MakeProject = {{"a.cu", ""}, {"b.cu", ""}, {"Makefile", R"(
ARCH = -gencode arch=compute_80,code=sm_80
FLAGS = -DN=1 -Iinc -std=c++17
SHARED = -arch=compute_86 -code=sm_86
CUBIN = -gencode arch=compute_89,code=sm_89
ifdef FAST
FLAGS += -DFAST
endif
app:
	nvcc $(ARCH) $(FLAGS) a.cu b.cu -o app -lcublas
tools:
	sh dump.sh $(SHARED)
	nvcc $(CUBIN) -cubin a.cu -o a.cubin
)"}};

TEST(FixCheck, BuildsMayOnlyGainArchitecturesAndLibraries) {
  for (auto [Old, New, Verdict] : std::vector<std::array<const char *, 3>>{
           {"ARCH =", "ARCH ?=", "confirmed"},
           {"code=sm_80", "code=[sm_80,compute_80]", "confirmed"},
           {"-lcublas", "-lcublas -lcuda", "confirmed"},
           {"code=sm_80", "code=compute_80",
            "unconfirmed: 'app' is no longer built for sm_80"},
           {"code=sm_80", "code=[sm_80,compute_80,code]",
            "broken: 'app' gets an architecture flag that nvcc refuses"},
           {"ARCH =", "ARCH = $(shell ./pick)",
            "unconfirmed: 'app' is compiled with other flags"},
           {"-lcublas", "-lcuda", "unconfirmed: 'app' no longer links cublas"},
           {"-DN=1", "", "unconfirmed: 'app' is compiled with other macros"},
           {"-Iinc", "", "unconfirmed: 'app' is compiled with other includes"},
           {"c++17", "c++20",
            "unconfirmed: 'app' is compiled with another standard"},
           {"b.cu", "", "unconfirmed: 'app' has other sources"},
           {"-o app", "-o other", "unconfirmed: 'app' is no longer built"},
           {"+= -DFAST", "= -DFAST",
            "unconfirmed: 'app' is compiled with other macros with FAST set"},
           {"endif", "$(error no)\nendif",
            "unconfirmed: 'app' is compiled with other macros with FAST set"},
           {"endif", "endif\n$(error no)",
            "broken: Makefile stops with an error"},
           {"=sm_86", "=sm_86,compute_86",
            "unconfirmed: 'sh' gets other arguments"},
           {"=sm_89", "=[sm_89,compute_89]",
            "unconfirmed: 'a.cubin' gets more GPU code than -cubin and -ptx "
            "allow"}})
    EXPECT_EQ(verdictsOn(MakeProject, {{{"Makefile", Old, New}}}).front(),
              Verdict)
        << New;
}

TEST(FixCheck, AnUnsafeFixIsOnlyTriedForBeingBroken) {
  EXPECT_THAT(verdictsOn(MakeProject,
                         {{{"Makefile", "c++17", "c++20"}},
                          {{"Makefile", "code=sm_80", "code=sm_75"}}},
                         /*AreSafe=*/false),
              testing::ElementsAre("confirmed", testing::StartsWith("broken")));
}

TEST(FixCheck, AScriptThatStartsTheBuildCounts) {
  TestFiles Files = {{"a.cu", ""},
                     {"build.sh", "export CUDA_ARCH=8.6\nmake\n"},
                     {"Makefile", "a.o:\n\tnvcc -arch=sm_86 -c a.cu\n"}};
  auto Naming = [&](const std::string &Name) {
    return verdictsOn(Files, {{{"Makefile", "a.o:", Name + " ?= sm_86\na.o:"},
                               {"Makefile", "sm_86", "$(" + Name + ")"}}})
        .front();
  };
  EXPECT_EQ(Naming("OTHER_ARCH"), "confirmed");
  EXPECT_EQ(Naming("CUDA_ARCH"),
            "broken: 'a.o' gets an architecture flag that nvcc refuses");
}

TEST(FixCheck, CMakeIsReadAgain) {
  TestFiles Files = {{"a.cu", ""}, {"CMakeLists.txt", R"(
project(p CUDA)
set(CMAKE_CUDA_ARCHITECTURES 80-real)
set(SHARED 86)
add_executable(app a.cu)
add_custom_target(dump COMMAND sh dump.sh ${SHARED})
)"}};
  EXPECT_THAT(
      verdictsOn(Files, {{{"CMakeLists.txt", "80-real", "80"}},
                         {{"CMakeLists.txt", "80-real", "90"}},
                         {{"CMakeLists.txt", "86", "86 90"}},
                         {{"CMakeLists.txt", "a.cu)", "a.cu"}}}),
      testing::ElementsAre("confirmed",
                           "unconfirmed: 'app' is no longer built for sm_80",
                           "unconfirmed: 'sh' gets other arguments",
                           testing::StartsWith("broken")));
}

TEST(FixCheck, OnlyTheBadFixOfABatchIsRefused) {
  std::string Source;
  std::vector<Changes> Fixes;
  for (int Number = 0; Number < 9; ++Number) {
    std::string Mark = "/*" + std::to_string(Number) + "*/";
    Source += "void f" + std::to_string(Number) + "() { " + Mark + " }\n";
    Fixes.push_back({{"a.cu", Mark, Number == 6 ? "{ abort();" : "abort();"}});
  }
  std::vector<std::string> Expected(Fixes.size(), "confirmed");
  Expected[6] = Unparsed;
  EXPECT_EQ(verdictsOn({{"a.cu", Source}}, Fixes), Expected);
}

TEST(FixCheck, FixesThatClashAreBothRefused) {
  EXPECT_THAT(
      verdictsOn({{"a.cu", ""},
                  {"Makefile", "A = 80\nB = 86\nall:\n"
                               "\tnvcc -arch=sm_$(A) -c a.cu -o a.o\n"
                               "\tnvcc -arch=sm_$(B) -c a.cu -o b.o\n"}},
                 {{{"Makefile", "A = 80", "SM ?= 80\nA = $(SM)"}},
                  {{"Makefile", "B = 86", "SM ?= 86\nB = $(SM)"}}}),
      testing::Each(
          testing::StartsWith("unconfirmed: with this and other fixes")));
}

} // namespace
} // namespace cudalint
