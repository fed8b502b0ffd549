"""Raw runs and manifests on disk."""
