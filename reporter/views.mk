views_sources =
