// What the program does when it cannot go on.

#ifndef CUDALINT_TOOLS_CUDALINT_FATALTROUBLE_H
#define CUDALINT_TOOLS_CUDALINT_FATALTROUBLE_H

namespace cudalint {

/// Makes a crash or a lack of memory end with a message and exit code 2, and
/// a limit on file sizes an ordinary failure to write.
void reportFatalTrouble();

} // namespace cudalint

#endif
