"""Training from a TOML recipe, built on `transformers.Trainer` and accelerate."""
