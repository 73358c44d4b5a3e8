// A lint with a warm cache would spend a fifth of its time on the first touch
// of each page of the heap.

#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/// Address space only: a page costs nothing until it is used.
static constexpr int HeapStep = 64 << 20;

/// Makes the heap grow in large steps and never shrink, and asks for huge pages
/// for the first step. Whatever is refused costs only time.
[[gnu::constructor]] static void prepareHeap() {
  mallopt(M_TOP_PAD, HeapStep);
  mallopt(M_TRIM_THRESHOLD, 4 * HeapStep);
  // A block with its own mapping would be touched anew for each source.
  mallopt(M_MMAP_MAX, 0);
  auto *Begin = static_cast<char *>(sbrk(0));
  void *volatile Block = std::malloc(1 << 20);
  std::free(Block);
  auto *End = static_cast<char *>(sbrk(0));
  if (End > Begin)
    madvise(Begin, End - Begin, MADV_HUGEPAGE);
}
