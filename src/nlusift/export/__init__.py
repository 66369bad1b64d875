"""Making a trained model small and quick, and writing it as ONNX."""
