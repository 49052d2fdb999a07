/* ---- Extensions. Each is optional. ----
 *
 * To offer one, return its table from get_extension under its UBOT_EXT_ name. Set struct_size and
 * every callback, and keep the table valid and unchanged while the library is loaded. Every solver
 * then supports it (EXT-1). A host asks for it by that name, and gets NULL if it is not offered.
 *
 * The callbacks follow the core's rules on threads, memory and statuses. A refusal changes nothing,
 * reading changes nothing, and nothing set for a removed body passes to a later one with the same
 * handle (EXT-2). Refuse or ignore an unknown handle and input that is not legal (EXT-3). */
