file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
cudalint_add_library(cudalintRules ${sources} DEPENDS cudalintBuild cudalintSource cudalintIsl)
target_include_directories(cudalintRules PRIVATE .)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/rules/*.md)
cudalint_embed(cudalintRules rulePages ${pages})
file(GLOB shims CONFIGURE_DEPENDS Fixes/shims/*.in)
cudalint_embed(cudalintRules shimTexts ${shims})
