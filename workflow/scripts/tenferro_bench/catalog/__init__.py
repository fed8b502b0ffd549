"""Config and suite files, validated."""
