/* Writes ONNX files from a text of one statement to a line:
 *
 *   opset 17                              the default
 *   input x float[batch,3,?,8]            "?" is an unnamed size; without brackets it has no shape
 *   weight w float[4,3,3,3]               an external initializer; a file and offset may follow
 *   embedded b float[4]                   an initializer of zeros, stored in the file
 *   const s int64[2] = 1,-1               an initializer with elements
 *   /a/Conv: y, z = Conv(x, , w) ...      a node; its name and ": " may be left out
 *   in ['', 'a', 'conv']; y = ...         a node with the dynamo exporter's scopes
 *   output y, z                           or one with its type, as for an input
 *   graph NAME                            a subgraph, up to the line "end", to be used below
 *   function my.Name(a, b) -> c,d ...     a function, up to "end"; it may give defaults
 *
 * An operator of another domain is written as com.microsoft.FastGelu. Attributes follow a node,
 * with no spaces inside: i=1 f=1.0 ints=[1,2] floats=[1.0,2.0] s="text" t=int64[2]{1,2} g=<NAME>,
 * and a=@b for the attribute b of a function's call. A line that starts with '#' is a comment. */
#pragma once

/* Returns the path. Aborts if the text is wrong, or the file cannot be written. */
const char *onnx_write(const char *path, const char *text);
