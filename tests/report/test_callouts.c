#include "report/plot/callouts.h"
#include "tests/support/support.h"

/* A point in a pocket: names fill the room below it and to its sides, but for a slit above, across
 * which lies one more obstacle. Returns the script that names the point. */
static const char *name_from_pocket(enum obstacle_kind lid) {
    struct canvas canvas = {0};
    struct callouts callouts = {.canvas = &canvas, .frame = {0, 0, 800, 400}};
    callouts_avoid(&callouts, OBSTACLE_SOLID, (struct point){300, 290}, (struct point){300, 290},
                   90);
    callouts_avoid(&callouts, OBSTACLE_SOLID, (struct point){200, 195}, (struct point){290, 195},
                   5);
    callouts_avoid(&callouts, OBSTACLE_SOLID, (struct point){310, 195}, (struct point){400, 195},
                   5);
    callouts_avoid(&callouts, lid, (struct point){200, 182}, (struct point){400, 182}, 5);
    callouts_add(&callouts, (struct point){300, 195}, 2, "point");
    const char *script = text_printf("%s", buffer_text(&canvas.script));
    free(callouts.obstacles.items);
    canvas_release(&canvas);
    return script;
}

static void the_line_to_a_name_crosses_a_roof_but_no_other_name(void **state) {
    (void)state;
    assert_contains(name_from_pocket(OBSTACLE_PASSABLE), "\"point\"");
    assert_contains(name_from_pocket(OBSTACLE_PASSABLE), "set arrow");
    assert_lacks(name_from_pocket(OBSTACLE_SOLID), "\"point\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_line_to_a_name_crosses_a_roof_but_no_other_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
