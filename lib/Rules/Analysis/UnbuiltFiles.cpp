#include "Analysis/UnbuiltFiles.h"

namespace cudalint {

UnbuiltFiles::UnbuiltFiles(RuleContext &Context) {
  bool CompilesCuda = false;
  for (const Build &Project : Context.Builds.Builds)
    for (const Configuration &Variant : Project.Configurations)
      CompilesCuda |= Variant.compilesCuda();
  if (!CompilesCuda)
    return;
  for (const Unit &Each : Context.Sources.Units)
    Files.insert_range(Each.Files);
  llvm::DenseSet<const Unit *> Built;
  for (const auto *Of :
       {&Context.Sources.UnitsOfCompile, &Context.Sources.SupposedOfCompile})
    for (const auto &[Step, Units] : *Of)
      Built.insert_range(Units);
  for (const Unit *Each : Built)
    for (const SourceFile *File : Each->Files)
      Files.erase(File);
}

} // namespace cudalint
