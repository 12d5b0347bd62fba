/* Finds the profiles in a folder that a profiler or a simulator has written. */
#pragma once

#include "base/names.h"

/* Adds the paths of all files of the most telling kind that the folder holds, in order of name. It
 * is an error if it holds none. */
bool folder_find_profiles(const char *folder, struct names *paths, struct error *error);
