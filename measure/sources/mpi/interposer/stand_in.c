/* What the linker sees of the interposer. It has none of the routines, so the link resolves them as it would without
 * us. */
typedef int nothing;
