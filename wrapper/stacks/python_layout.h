/* Where the process's CPython keeps what a stack is made of. Fixed after gw_python_find(). */
#ifndef GW_WRAPPER_STACKS_PYTHON_LAYOUT_H
#define GW_WRAPPER_STACKS_PYTHON_LAYOUT_H

#include <stdint.h>

/* Offsets in bytes, named after CPython's members. */
typedef struct {
    uint32_t threads_head, gc_collecting; /* PyInterpreterState */
    uint32_t gil; /* of a pointer there; before 3.12, of the lock itself in _PyRuntime */
    uint32_t thread_id, frame;                                 /* PyThreadState */
    uint32_t current_frame;                                    /* _PyCFrame, in 3.11 and 3.12 */
    uint32_t previous, code, instruction, owner;               /* a frame */
    uint32_t first_line, file, name, line_table, instructions; /* PyCodeObject */
    uint32_t ascii_data, unicode_data;                         /* a string */
} gw_python_layout;

typedef struct {
    int minor; /* 0 if there is no Python that we can read */
    gw_python_layout at;
    uintptr_t runtime, code_type, string_type, bytes_type;
    void *(*main_interpreter)(void);
    void *(*own_thread)(void);
    int (*is_finalizing)(void);
} gw_python_runtime;

extern gw_python_runtime gw_python;

/* Looks among the global symbols, and warns of a Python that it cannot read. */
void gw_python_find(void);

#endif
