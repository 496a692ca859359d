/* CUDA's error numbers, names and messages, from data/errors.ini. */
#ifndef CATALOG_CODES_H
#define CATALOG_CODES_H

#include "catalog/tables.h"

/* The codes that the diagnosis tells apart. Both of CUDA's APIs use the same numbers. */
enum {
    CODE_INVALID_VALUE = 1,
    CODE_OUT_OF_MEMORY = 2,
    CODE_NOT_INITIALIZED = 3,
    CODE_SHUTTING_DOWN = 4,
    CODE_INVALID_CONFIGURATION = 9,
    CODE_STUB_LIBRARY = 34,
    CODE_INSUFFICIENT_DRIVER = 35,
    CODE_DEVICE_UNAVAILABLE = 46,
    CODE_INVALID_DEVICE_FUNCTION = 98,
    CODE_NO_DEVICE = 100,
    CODE_INVALID_DEVICE = 101,
    CODE_NO_KERNEL_IMAGE = 209,
    CODE_ECC_UNCORRECTABLE = 214,
    CODE_NVLINK_UNCORRECTABLE = 220,
    CODE_JIT_NOT_FOUND = 221,
    CODE_PTX_TOO_NEW = 222,
    CODE_JIT_DISABLED = 223,
    CODE_LIBRARY_INIT_FAILED = 303,
    CODE_OPERATING_SYSTEM = 304,
    CODE_SYMBOL_NOT_FOUND = 500,
    CODE_OUT_OF_RESOURCES = 701,
    CODE_CONTEXT_DESTROYED = 709,
    CODE_SYSTEM_NOT_READY = 802,
    CODE_DRIVER_MISMATCH = 803,
    CODE_COMPAT_UNSUPPORTED = 804,
    CODE_MPS_CONNECTION_FAILED = 805,
    CODE_CAPTURE_INVALIDATED = 901,
    CODE_UNKNOWN = 999,
};

/* NULL for a number that CUDA does not use. */
const struct error_code *code_find(int code);

/* These answer for any number. The name is the runtime's where it has one. */
const char *code_name(int code);
const char *code_message(int code);
/* "error 100 (cudaErrorNoDevice)" */
const char *code_label(int code);
bool code_is_sticky(int code);
/* The sticky codes that a kernel's own fault causes. */
bool code_is_kernel_fault(int code);

#endif
