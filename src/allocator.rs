//! Parsing and evaluation make many small allocations on several threads, which the system's allocator is slow at.

/// jemalloc hands out the block that was freed last, which is still in the cache. It needs `make` and a fixed page size, so
/// it is used only where it was measured. It is not told to use huge pages: a virtual machine hands idle ones back to its
/// host, and to get them again costs far more than they save.
#[cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

#[cfg(not(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu")))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
