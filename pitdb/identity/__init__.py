"""From dated evidence to securities, the symbols they held, and their issuers."""
