/* How install.sh lays the program out on Linux. */
SECTIONS {
  /* A hook spends most of its time in mapping its own pages, so the code that it runs lies together. */
  .text.hooks : { INCLUDE link/hot-functions.ld }
  /* A panic aborts, so nothing ever unwinds. */
  /DISCARD/ : { *(.eh_frame) *(.eh_frame_hdr) *(.gcc_except_table*) }
} INSERT BEFORE .text;
