#include "RuleContext.h"

namespace cudalint {

static std::string consequenceOf(const SpaceMismatch &Use) {
  switch (Use.Type) {
  case SpaceMismatch::Kind::Copy:
    return "against this copy's direction, so the copy can fail with \"invalid "
           "argument\"; " +
           (Use.RightDirection.empty()
                ? "correct the direction or the pointer"
                : "use " + Use.RightDirection + ", or swap the pointers");
  case SpaceMismatch::Kind::KernelArgument:
    return "so a kernel that uses it can fail with \"an illegal memory access "
           "was encountered\"; pass memory from cudaMalloc";
  case SpaceMismatch::Kind::HostAccess:
    return "so using it on the host is a segmentation fault; copy it with "
           "cudaMemcpy, or allocate it with cudaMallocManaged";
  }
  llvm_unreachable("unknown mismatch");
}

void checkMemoryWrongSpace(RuleContext &Context) {
  for (const Unit &Each : Context.Sources.Units) {
    for (const SpaceMismatch &Use : Each.Uses.Mismatches) {
      Finding Found{Use.Where,
                    "'" + Use.Pointer + "' is " +
                        (Use.IsOnDevice ? "device" : "host") + " memory, " +
                        consequenceOf(Use),
                    {{Use.Origin, "it gets its memory here"}}};
      if (!Use.RightDirection.empty() &&
          Use.Direction.text().starts_with("cudaMemcpy"))
        Found.Remedy = Fix{false,
                           "use " + Use.RightDirection,
                           {{Use.Direction, Use.RightDirection}}};
      Context.report(std::move(Found));
    }
  }
}

} // namespace cudalint
