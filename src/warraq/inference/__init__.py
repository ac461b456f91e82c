"""Load checkpoints and run them, on ONNX Runtime where the architecture allows."""
