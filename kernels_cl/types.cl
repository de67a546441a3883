// JOIN(TYPE_, n) is the OpenCL type of the PixelType with the number n.

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

// PoCL generates the code of a kernel three times over, but that of a function it calls only once.
// So a large kernel for CPUs is best a thin one around such a function, which is given the
// work-item's numbers: one that asks for them is inlined all the same. PoCL crashes if such a
// function gets a kernel's local variable, so those of larger groups are inlined; see group.cl.
#if REPEATS_KERNEL_CODE && GROUP <= 1
#define COMPILED_ONCE static __attribute__((noinline))
#else
#define COMPILED_ONCE static inline __attribute__((always_inline))
#endif

#define TYPE_0 uchar
#define TYPE_1 char
#define TYPE_2 ushort
#define TYPE_3 short
#define TYPE_4 uint
#define TYPE_5 int
#define TYPE_6 float
