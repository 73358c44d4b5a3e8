// The documents that the server is told of. It decides for itself which of them it reads.

const languages = [
  'c',
  'cpp',
  'cuda',
  'cuda-cpp',
  'cmake',
  'dockerfile',
  'makefile',
  'python',
  'shellscript',
];

/** By name, since the editor knows some of these languages only with another extension. */
const patterns = [
  '**/*.{cu,CU,cuh,cuhpp,inl,ipp,tpp,tcc}',
  '**/{Makefile,makefile,GNUmakefile}*',
  '**/*.{mk,makefile,am,m4}',
  '**/{configure,configure.ac,configure.in}',
  '**/{CMakeLists.txt,CMakePresets.json,CMakeUserPresets.json,*.cmake}',
  '**/{Dockerfile,dockerfile,Containerfile}*',
  '**/{build,compile,make,*.sbatch,*.slurm,*.pbs}',
  '**/{meson.build,meson.options,meson_options.txt}',
  '**/{BUILD,BUILD.bazel,*.bzl,*.bazelrc}',
  '**/*.{vcxproj,props}',
  '**/{build.rs,xmake.lua,pyproject.toml,*.gitlab-ci.yml,.cudalint.yaml}',
  '**/.github/workflows/*.{yml,yaml}',
];

export const documentSelector = [
  ...['file', 'untitled'].flatMap((scheme) => languages.map((language) => ({ scheme, language }))),
  ...patterns.map((pattern) => ({ scheme: 'file', pattern })),
];
