dwarf_sources =
