/* Reads AMDGPU assembly, and runs it as llvm-mca does: straight through, with no branch taken. */
#include <float.h>
#include <inttypes.h>
#include <strings.h>

#include "sim/targets/amdgpu/listing.h"
#include "sim/targets/amdgpu/translator.h"
#include "sim/targets/target.h"

extern const struct embedded_file AMDGPU_DEFAULTS[];

/* No result is pending for more instructions than this, the latency of a load. */
enum { CARRIED_INSTRUCTIONS = 320 };

struct reader {
    struct model *model;
    struct program *program;
    const struct source *source;
    uint64_t iterations;
    struct listing listing;
    struct translator translator;
};

static bool runs_on(const struct model *model) {
    struct error ignored;
    return model_class(model, AMDGPU_TARGET.own_class, &ignored);
}

/* One line that starts as only AMDGPU assembly does is enough. On an AMDGPU machine, so is that
 * nothing else recognises the file. */
static bool rate_likeness(const struct model *model, struct text head, double *likeness,
                          struct error *error) {
    (void)error;
    static const char *const STARTS[] = {
        "v_",       "s_",     "ds_",     "flat_",   "global_",   "scratch_", "buffer_",
        "tbuffer_", "image_", "exp mrt", "exp pos", "exp param", ".amd",
    };
    *likeness = runs_on(model) ? DBL_MIN : 0;
    while (head.size > 0) {
        struct text line = text_trim(text_take_until(&head, '\n'));
        for (size_t i = 0; i < COUNT_OF(STARTS); i++)
            if (strncasecmp(line.bytes, STARTS[i], strlen(STARTS[i])) == 0)
                *likeness = SURE_LIKENESS;
    }
    return true;
}

/* Translates the instructions from `first` to before `end`, and adds them if they are to `run`. */
static bool read_instructions(struct reader *reader, size_t first, size_t end, bool run,
                              struct error *error) {
    const char *file = reader->source->name;
    for (size_t i = first; i < MIN(end, reader->listing.instructions.count); i++) {
        const struct listed_instruction *listed = &reader->listing.instructions.items[i];
        struct text text = listing_text(&reader->listing, listed->text);
        struct instruction instruction;
        bool ok = translator_read(&reader->translator, text, listed->line, &instruction, error);
        if (ok && run)
            ok =
                model_add_site(reader->model, file, listed->line, text, &instruction.site, error) &&
                program_add(reader->program, &instruction, error);
        if (!ok)
            return FAIL_AT(error, "%s:%" PRIu64, file, listed->line);
    }
    return true;
}

/* A fault of llvm-mca may show only where one iteration meets the next. */
static bool check_next_iteration(struct reader *reader, size_t first, size_t end,
                                 struct error *error) {
    return reader->iterations == 1 ||
           read_instructions(reader, first, MIN(end, first + CARRIED_INSTRUCTIONS), false, error);
}

static bool is_empty(const struct reader *reader, const struct instruction_range *range) {
    return range->first >= MIN(range->end, reader->listing.instructions.count);
}

/* Regions of one name would add up, so a name that is missing or taken gets the line's number. */
static bool open_region(struct reader *reader, const struct instruction_range *range,
                        struct error *error) {
    struct text name = listing_text(&reader->listing, range->name);
    struct buffer numbered = {0};
    if (name.size == 0 ||
        names_find(&reader->model->names, QTRACE_REGION, name.bytes, name.size) != NO_INDEX) {
        buffer_printf(&numbered, "%s%sline %" PRIu64, name.bytes, name.size ? ", " : "",
                      range->line);
        name = text_of(buffer_text(&numbered));
    }
    model_name region;
    bool ok = buffer_check(&numbered, error) &&
              model_add_name(reader->model, QTRACE_REGION, name, &region, error) &&
              program_region(reader->program, region, error);
    buffer_release(&numbered);
    return ok || FAIL_AT(error, "%s:%" PRIu64, reader->source->name, range->line);
}

static bool add_regions(struct reader *reader, struct error *error) {
    struct program *program = reader->program;
    struct mca_faults *mca = &reader->translator.mca;
    if (!read_instructions(reader, 0, SIZE_MAX, false, error))
        return false;
    /* That was only a check: what lies between regions is not timed. */
    memset(mca->lines, 0, sizeof mca->lines);
    for (size_t i = 0; i < reader->listing.regions.count; i++) {
        const struct instruction_range *region = &reader->listing.regions.items[i];
        if (is_empty(reader, region))
            continue;
        mca_faults_restart(mca);
        if (!open_region(reader, region, error) ||
            !program_loop(program, reader->iterations, NULL, error) ||
            !read_instructions(reader, region->first, region->end, true, error) ||
            !check_next_iteration(reader, region->first, region->end, error) ||
            !program_end(program, 0, error) || !program_drain(program, error) ||
            !program_end(program, 0, error))
            return false;
    }
    return true;
}

/* Each function is a region, and one runs on into the next. */
static bool add_whole_file(struct reader *reader, struct error *error) {
    const struct instruction_range *functions = reader->listing.functions.items;
    size_t count = reader->listing.functions.count;
    struct program *program = reader->program;
    if (!program_loop(program, reader->iterations, NULL, error) ||
        !read_instructions(reader, 0, count ? functions->first : SIZE_MAX, true, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!is_empty(reader, &functions[i]) &&
            !(open_region(reader, &functions[i], error) &&
              read_instructions(reader, functions[i].first, functions[i].end, true, error) &&
              program_end(program, 0, error)))
            return false;
    return check_next_iteration(reader, 0, SIZE_MAX, error) && program_end(program, 0, error);
}

static bool check_machine(const struct model *model, const struct source *source,
                          struct error *error) {
    return runs_on(model) ||
           FAIL(error, "%s is AMDGPU assembly, which %s cannot run; give --machine gfx1010",
                source->name, model->machine->name ? model->machine->name : "this machine");
}

/* If the file marks regions, each gets its iterations in turn, from an empty pipeline, and the rest
 * of the file is only checked. The notes tell where llvm-mca would count otherwise. */
static bool read_assembly(struct program *program, const struct source *source, uint64_t iterations,
                          struct notes *notes, struct error *error) {
    struct model *model = program->model;
    struct reader reader = {
        .model = model, .program = program, .source = source, .iterations = iterations};
    /* The listing comes first: if it is for another GPU, no machine will do. */
    bool ok =
        listing_read(&reader.listing, source, error) && check_machine(model, source, error) &&
        translator_init(&reader.translator, model, error) &&
        (reader.listing.regions.count ? add_regions : add_whole_file)(&reader, error) &&
        notes_add(notes, error,
                  "the listing runs straight through: no branch is taken, so a loop counts once") &&
        mca_faults_note(&reader.translator.mca, source->name, notes, error);
    listing_release(&reader.listing);
    translator_release(&reader.translator);
    return ok;
}

const struct target AMDGPU_TARGET = {
    .name = "AMDGPU",
    .own_class = "valu",
    .defaults = AMDGPU_DEFAULTS,
    .rate_likeness = rate_likeness,
    .read = read_assembly,
};
