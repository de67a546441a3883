// A work-group of GROUP work-items along x. With one, as on a CPU, these cost nothing to compile or
// to run, and may stand in a function that is COMPILED_ONCE.

#if GROUP == 1
#define SHARED private
#define LOCAL_ID 0
#define LOCAL_BARRIER()
#else
#define SHARED local
#define LOCAL_ID get_local_id(0)
#define LOCAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif
