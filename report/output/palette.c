#include "report/output/palette.h"

/* From Okabe and Ito's palette, which colour-blind readers can tell apart. Work has cool colours
 * and small letters; waiting for memory has warm colours and capitals. */
const struct bucket_style BUCKET_STYLES[BUCKETS] = {
    [BUCKET_COMPUTE] = {"#56B4E9", 74, 'c'},        [BUCKET_MAC] = {"#0072B2", 25, 'm'},
    [BUCKET_DATA_ARRAY] = {"#009E73", 36, 'a'},     [BUCKET_DATA_OCM] = {"#E69F00", 214, 'O'},
    [BUCKET_DATA_EXTERNAL] = {"#D55E00", 166, 'E'}, [BUCKET_OTHER] = {"#999999", 246, '-'},
};
