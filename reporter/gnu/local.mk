gnu_sources =
