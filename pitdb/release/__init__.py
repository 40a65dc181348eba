"""From the dev build to a release: the gates, the promotion, and keeping releases whole."""
