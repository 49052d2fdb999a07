/* Symbols that code for the MSVC target refers to, and that only Microsoft's runtime defines.
 * Nothing reads their values. */
const void *type_info_vtable __asm__("\"??_7type_info@@6B@\"") = 0;
int _fltused = 0;
