/* Generated ONNX models in fp32, with their weights embedded. */
#pragma once

void onnx_models_write_resnet50(const char *path);
void onnx_models_write_transformer(const char *path); /* of 20 layers and 1 GB */
