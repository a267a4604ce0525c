"""The steps of the main job, as plain functions with files on both sides."""
