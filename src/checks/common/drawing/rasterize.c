/*
 * Coverage, interpolation, and the depth and stencil tests. Vulkan leaves open which triangle gets a sample on an edge,
 * and how two nearly equal depths compare. Such a sample is unknown from then on, and any value passes there.
 */
#include "checks/common/drawing/rasterize.h"

#include "checks/common/drawing/blend.h"

#include <math.h>

typedef struct sample {
    double depth;
    uint32_t drawn_by; /* the hash of the triangle that wrote the depth; the same triangle gives the same depth */
    uint8_t stencil;
    bool unknown;
} sample;

typedef struct rasterizer {
    const gv_scene *scene;
    gv_raster_limits limits;
    gv_reference *reference;
    uint32_t samples_per_pixel, colour_count;
    double depth_error;
    sample *samples;
    const gv_draw *draw;
    uint32_t layers; /* how many equal fragments each one stands for */
} rasterizer;

typedef struct triangle {
    double x[3], y[3], z[3], w[3]; /* x and y in pixels */
    uint32_t colours[3], hash;
    double twice_area;
    bool front;
} triangle;

/* Vulkan's standard sample locations for 1, 2, 4 and 8 samples, in sixteenths. Those for n start at n - 1. */
static const uint8_t places[15][2] = {{8, 8},  {12, 12}, {4, 4}, {6, 2},  {14, 6}, {2, 10},  {10, 14}, {9, 5},
                                      {7, 11}, {13, 9},  {5, 3}, {3, 13}, {1, 7},  {11, 15}, {15, 1}};

static bool compares(uint8_t op, double incoming, double stored)
{
    return op & (incoming < stored ? GV_LESS : incoming > stored ? GV_GREATER : GV_EQUAL);
}

static void update_stencil(const gv_draw *draw, uint8_t op, uint8_t *stencil)
{
    uint32_t old = *stencil;
    const uint32_t results[] = {old, 0, draw->reference, old + (old < 255), old - (old > 0), ~old, old + 1, old - 1};
    *stencil = (uint8_t)((old & ~draw->write_mask) | (results[op] & draw->write_mask));
}

static bool passes_tests(const rasterizer *work, const triangle *shape, double depth, sample *at)
{
    const gv_draw *draw = work->draw;
    const gv_draw_state *state = draw->state;
    const gv_stencil_ops *ops = shape->front ? &state->front : &state->back;
    if (state->stencil_test &&
        !compares(ops->compare, draw->reference & draw->compare_mask, at->stencil & draw->compare_mask)) {
        update_stencil(draw, ops->fail, &at->stencil);
        return false;
    }
    bool passes = !state->depth_test || compares(state->depth_compare, depth, at->depth);
    if (state->depth_test && state->depth_compare != GV_ALWAYS && at->drawn_by != shape->hash)
        at->unknown |= fabs(depth - at->depth) <= 2 * work->depth_error;
    if (state->stencil_test)
        update_stencil(draw, passes ? ops->pass : ops->depth_fail, &at->stencil);
    if (passes && state->depth_test && state->depth_write) {
        at->depth = depth;
        at->drawn_by = shape->hash;
    }
    return passes;
}

/* Vulkan sets no precision for interpolation. This allows 8 bits, and a shift of one subpixel on the steepest slope. */
static gv_bounded interpolate(const rasterizer *work, const triangle *shape, const double weights[3])
{
    gv_bounded colour = {0};
    double shares[3], sum = 0;
    for (int i = 0; i < 3; i++)
        sum += shares[i] = work->draw->shading == GV_PERSPECTIVE ? weights[i] / shape->w[i] : weights[i];
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < 3; i++)
            colour.value[c] += (shape->colours[i] >> 8 * c & 0xff) / 256.0 * shares[i] / sum;
        colour.error[c] = 1 / 256.0 + ldexp(1, -(int)work->limits.subpixel_bits);
    }
    return colour;
}

static void shade(const rasterizer *work, const triangle *shape, const double weights[3], uint32_t index)
{
    const gv_scene *scene = work->scene;
    const gv_draw *draw = work->draw;
    uint32_t noise = gv_hash32(scene->salt + index / work->samples_per_pixel) & draw->noise;
    for (uint32_t target = 0; target < work->colour_count; target++) {
        gv_bounded colour = {0};
        if (draw->shading == GV_FLAT)
            gv_fragment_colour(scene->targets.colours[target], target, (shape->colours[0] ^ noise) & draw->keep,
                               colour.value);
        else
            colour = interpolate(work, shape, weights);
        for (int c = 0; c < 4; c++)
            colour.value[c] *= work->layers;
        gv_write_colour(scene, draw->state, target, &colour, &work->reference->colours[target][index]);
    }
}

static void draw_sample(const rasterizer *work, const triangle *shape, const double weights[3], uint32_t index)
{
    sample *at = &work->samples[index];
    double depth = weights[0] * shape->z[0] + weights[1] * shape->z[1] + weights[2] * shape->z[2];
    bool passes = passes_tests(work, shape, depth, at);
    size_t number = (size_t)(work->draw - work->scene->draws);
    work->reference->samples[number].least += passes && !at->unknown ? work->layers : 0;
    work->reference->samples[number].most += passes || at->unknown ? work->layers : 0;
    if (passes)
        shade(work, shape, weights, index);
}

/* How near to an edge, in pixels, a sample's coverage is open. A division by w may move a corner by a subpixel. */
static double margin_of(const rasterizer *work, const triangle *shape)
{
    if (work->samples_per_pixel > 1 && !work->limits.standard_sample_places)
        return 1.5;
    return shape->w[0] * shape->w[1] * shape->w[2] > 1 ? ldexp(1.5, -(int)work->limits.subpixel_bits) : 0;
}

static void draw_triangle(const rasterizer *work, const triangle *shape)
{
    const gv_area *area = &work->draw->scissor;
    const double *xs = shape->x, *ys = shape->y;
    double margin = margin_of(work, shape), open[3];
    for (int i = 0; i < 3; i++)
        open[i] = margin * hypot(xs[(i + 1) % 3] - xs[(i + 2) % 3], ys[(i + 1) % 3] - ys[(i + 2) % 3]) /
                  fabs(shape->twice_area);
    uint32_t left = (uint32_t)fmax(area->x, fmin(fmin(xs[0], xs[1]), xs[2]) - 1);
    uint32_t top = (uint32_t)fmax(area->y, fmin(fmin(ys[0], ys[1]), ys[2]) - 1);
    uint32_t right = (uint32_t)fmin(area->x + area->width, fmax(fmax(xs[0], xs[1]), xs[2]) + 2);
    uint32_t bottom = (uint32_t)fmin(area->y + area->height, fmax(fmax(ys[0], ys[1]), ys[2]) + 2);
    uint32_t count = work->samples_per_pixel;
    double scale = 1 / shape->twice_area;
    for (uint32_t row = top; row < bottom; row++) {
        for (uint32_t slot = left * count; slot < right * count; slot++) {
            uint32_t number = slot % count, column = slot / count, index = row * GV_SCENE_SIDE * count + slot;
            double x = column + places[count - 1 + number][0] / 16.0, y = row + places[count - 1 + number][1] / 16.0;
            double weights[3];
            bool outside = work->draw->state->masked_samples >> number & 1, on_edge = false;
            for (int i = 0; i < 3 && !outside; i++) {
                int a = (i + 1) % 3, b = (i + 2) % 3;
                weights[i] = ((xs[a] - x) * (ys[b] - y) - (xs[b] - x) * (ys[a] - y)) * scale;
                outside = weights[i] < -open[i];
                on_edge |= weights[i] <= open[i];
            }
            if (outside)
                continue;
            work->samples[index].unknown |= on_edge;
            draw_sample(work, shape, weights, index);
        }
    }
}

/* Of a strip's odd triangles, Vulkan swaps the last two corners. The first gives the flat colour. */
static triangle assemble(const rasterizer *work, uint32_t number, const gv_instance_data *instance)
{
    const gv_scene *scene = work->scene;
    const gv_draw *draw = work->draw;
    triangle shape = {0};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t place = draw->first + (!draw->state->strip ? 3 * number + i : number + (i && number % 2 ? 3 - i : i));
        const gv_vertex *vertex =
            &scene->vertices[draw->index_bytes ? scene->indices[place] + draw->vertex_offset : place];
        double w = vertex->position[3];
        shape.x[i] = ((vertex->position[0] + instance->shift[0]) / w + 1) * GV_SCENE_SIDE / 2;
        shape.y[i] = ((vertex->position[1] + instance->shift[1]) / w + 1) * GV_SCENE_SIDE / 2;
        shape.z[i] = vertex->position[2] / w;
        shape.w[i] = w;
        shape.colours[i] = vertex->colour ^ instance->colour;
        shape.hash = gv_hash32(shape.hash + (uint32_t)(GV_SUBPIXELS * (shape.x[i] + 2048 * shape.y[i]))) | 1;
    }
    shape.twice_area =
        (shape.x[1] - shape.x[0]) * (shape.y[2] - shape.y[0]) - (shape.x[2] - shape.x[0]) * (shape.y[1] - shape.y[0]);
    shape.front = (shape.twice_area > 0) == draw->state->clockwise;
    return shape;
}

static void cover_once(const rasterizer *work, const triangle *shape)
{
    const gv_area *area = &work->draw->scissor;
    uint32_t count = work->samples_per_pixel;
    for (uint32_t row = area->y; row < area->y + area->height; row++)
        for (uint32_t slot = area->x * count; slot < (area->x + area->width) * count; slot++)
            draw_sample(work, shape, (const double[]){1, 0, 0}, row * GV_SCENE_SIDE * count + slot);
}

static void run_draw(const rasterizer *work)
{
    const gv_draw *draw = work->draw;
    uint32_t count = draw->covers_once ? 1 : draw->state->strip ? draw->count - 2 : draw->count / 3;
    for (uint32_t i = 0; i < draw->instance_count / work->layers * count; i++) {
        triangle shape = assemble(work, i % count, &work->scene->instances[draw->first_instance + i / count]);
        if (draw->covers_once)
            cover_once(work, &shape);
        else if (shape.twice_area != 0 && !(draw->state->cull & (shape.front ? GV_CULL_FRONT : GV_CULL_BACK)))
            draw_triangle(work, &shape);
    }
    /* A GPU that tests depths early may count samples before it applies the mask. */
    if (draw->state->masked_samples)
        work->reference->samples[draw - work->scene->draws].most = UINT32_MAX;
}

static void clear(const rasterizer *work)
{
    const gv_scene *scene = work->scene;
    size_t count = (size_t)GV_SCENE_PIXELS * work->samples_per_pixel;
    for (size_t i = 0; i < count; i++)
        work->samples[i] = (sample){.depth = scene->clear_depth, .stencil = (uint8_t)scene->clear_stencil};
    for (uint32_t target = 0; target < work->colour_count; target++) {
        gv_bounded colour = {0};
        gv_fragment_colour(scene->targets.colours[target], target, scene->clear_colour, colour.value);
        gv_allow_for_storing(gv_texel_format_of(scene->targets.colours[target]), &colour);
        for (size_t i = 0; i < count; i++)
            work->reference->colours[target][i] = colour;
    }
}

/* A resolve averages with a precision that Vulkan leaves open. This allows 3 steps of 8 bits. */
static void conclude(const rasterizer *work, uint32_t pixel)
{
    uint32_t count = work->samples_per_pixel;
    const sample *samples = &work->samples[(size_t)pixel * count];
    double open = 0;
    for (uint32_t i = 0; i < count; i++)
        open = samples[i].unknown ? INFINITY : open;
    for (uint32_t target = 0; target < work->colour_count; target++) {
        gv_bounded *colours = work->reference->colours[target], mean = {0};
        for (int c = 0; c < 4; c++) {
            mean.error[c] = open + (count > 1 ? 3 / 255.0 : 0);
            for (uint32_t i = 0; i < count; i++) {
                mean.value[c] += colours[pixel * count + i].value[c] / count;
                mean.error[c] += colours[pixel * count + i].error[c] / count;
            }
        }
        colours[pixel] = mean;
    }
    if (work->reference->depth)
        work->reference->depth[pixel] = (gv_bounded){{samples->depth}, {open + work->depth_error}};
    if (work->reference->stencil)
        work->reference->stencil[pixel] = (gv_bounded){{samples->stencil}, {open}};
}

bool gv_rasterize(const gv_scene *scene, gv_raster_limits limits, gv_arena *arena, gv_reference *reference)
{
    const gv_texel_format *depth = gv_texel_format_of(scene->targets.depth);
    uint32_t count = gv_samples_of(&scene->targets);
    /* A depth changes by 1/256 a pixel at most. It may be taken a subpixel off, and be stored in 16 bits. */
    bool anywhere_in_pixel = count > 1 && (!limits.standard_sample_places || limits.misplaces_depths);
    double off = anywhere_in_pixel ? 1.5 : ldexp(1, -(int)limits.subpixel_bits);
    rasterizer work = {
        scene, limits, reference, count, gv_colour_count(&scene->targets), .depth_error = 0x1p-14 + off / 256};
    *reference = (gv_reference){0};
    work.samples = gv_arena_allocate(arena, (size_t)GV_SCENE_PIXELS * count, sizeof *work.samples);
    for (uint32_t target = 0; target < work.colour_count; target++)
        reference->colours[target] = gv_arena_allocate(arena, (size_t)GV_SCENE_PIXELS * count, sizeof(gv_bounded));
    if (depth->has_depth && count == 1)
        reference->depth = gv_arena_allocate(arena, GV_SCENE_PIXELS, sizeof(gv_bounded));
    if (depth->has_stencil && count == 1)
        reference->stencil = gv_arena_allocate(arena, GV_SCENE_PIXELS, sizeof(gv_bounded));
    if (arena->exhausted)
        return false;

    clear(&work);
    for (work.draw = scene->draws; work.draw < scene->draws + scene->draw_count; work.draw++) {
        work.layers = scene->stretched ? work.draw->instance_count : 1;
        run_draw(&work);
    }
    for (uint32_t pixel = 0; pixel < GV_SCENE_PIXELS; pixel++)
        conclude(&work, pixel);
    return true;
}
