# Writes FILES into OUTPUT as C++ strings. Run by cudalint_embed().

set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  get_filename_component(name ${file} NAME)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"cudalint/Core/EmbeddedFile.h\"
namespace cudalint {
llvm::ArrayRef<EmbeddedFile> ${FUNCTION}() {
static constexpr EmbeddedFile Files[] = {\n${entries}};
return Files;
}
}\n")
