/* The host's references: known answers, and properties that hold for every seed. */
#include "support/support.h"

#include "checks/common/drawing/rasterize.h"
#include "checks/graphics/rays.h"
#include "checks/graphics/scenes.h"

#include <math.h>

static gv_scene scene;
static const gv_raster_limits limits = {.subpixel_bits = 8, .standard_sample_places = true};

TEST(texels_decode_to_known_values)
{
    double value[4];
    gv_decode_texel(gv_texel_format_of(GV_R8G8_SNORM), (const uint8_t[]){0x80, 0x7f}, value);
    assert_true(value[0] == -1 && value[1] == 1 && value[2] == 0 && value[3] == 1);
    gv_decode_texel(gv_texel_format_of(GV_B10G11R11_UFLOAT_PACK32), (const uint8_t[]){0xc0, 0x03, 0x20, 0x70}, value);
    assert_true(value[0] == 1 && value[1] == 2 && value[2] == 0.5);
    gv_decode_texel(gv_texel_format_of(GV_B8G8R8A8_SRGB), (const uint8_t[]){0, 255, 188, 51}, value);
    assert_true(fabs(value[0] - 0.5029) < 1e-4 && value[2] == 0 && value[3] == 0.2);
}

TEST(random_texels_are_ordinary_numbers_and_depths_lie_below_one)
{
    gv_rng rng = {1};
    for (gv_format_id id = GV_R8_UNORM; id <= GV_D32_SFLOAT; id++) {
        const gv_texel_format *format = gv_texel_format_of(id);
        for (int i = 0; i < 500; i++) {
            uint8_t texel[16];
            double value[4];
            gv_random_texels(format, &rng, texel, 1);
            gv_decode_texel(format, texel, value);
            for (int c = 0; format->kind == GV_TEXEL_FLOAT && c < 4 && format->bits[c]; c++)
                assert_true(fabs(value[c]) >= 1 / 16.0 && fabs(value[c]) < 16);
            assert_true(!format->has_depth || (value[0] >= 0 && value[0] <= 1));
        }
    }
}

/* A mesh that folded over would fail every good GPU. */
TEST(a_mesh_tiles_the_picture_and_has_edges_through_pixels_centres)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        gv_rng rng = {seed};
        gv_begin_scene(&scene, (gv_targets){.colours = {GV_R8G8B8A8_UINT}}, &rng);
        gv_add_draw(&scene, &(gv_draw_state){0});
        gv_add_mesh(&scene, &rng, seed % 2 ? 4 : 16, 0);
        double total = 0;
        size_t centred = 0;
        for (const gv_vertex *at = scene.vertices; at < scene.vertices + scene.vertex_count; at += 3) {
            const float *a = at[0].position, *b = at[1].position, *c = at[2].position;
            double twice_area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
            assert_true(twice_area > 0);
            total += twice_area / 2;
            centred += fmod(32 * (a[0] + 1), 1) == 0.5 && fmod(32 * (a[1] + 1), 1) == 0.5;
        }
        assert_true(total == 4);
        assert_true(seed % 2 || centred);
    }
}

static void expect_telling(const gv_scene_test *test, uint64_t seed)
{
    gv_arena arena = {0};
    gv_reference reference;
    gv_build_scene(test, &(gv_rng){seed}, &scene);
    assert_true(scene.draw_count <= GV_MAX_DRAWS && scene.vertex_count <= GV_MAX_VERTICES);
    assert_true(gv_rasterize(&scene, limits, &arena, &reference));
    size_t known = 0;
    bool is_half = test->targets.colours[0] == GV_R16G16B16A16_SFLOAT && !test->targets.samples;
    for (const gv_bounded *pixel = reference.colours[0]; pixel < reference.colours[0] + GV_SCENE_PIXELS; pixel++) {
        known += pixel->error[0] < 0.1;
        for (int c = 0; is_half && c < 4; c++)
            assert_true(fmod(pixel->value[c], 1 / 256.0) == 0 && fabs(pixel->value[c]) <= 2);
    }
    uint64_t samples = 0;
    for (uint32_t i = 0; i < scene.draw_count; i++)
        samples += reference.samples[i].least;
    assert_true(samples > 0 && known > GV_SCENE_PIXELS * 3 / 4);
    gv_arena_clear(&arena);
}

TEST(every_scene_draws_something_leaves_little_open_and_blends_only_what_fp16_holds)
{
    const gv_scene_test *const lists[] = {gv_raster_tests, gv_depth_tests, gv_blend_tests, gv_multisample_tests};
    for (size_t i = 0; i < 4; i++)
        for (const gv_scene_test *test = lists[i]; test->name; test++)
            for (uint64_t seed = 0; seed < 4; seed++)
                expect_telling(test, seed);
}

TEST(a_sample_on_an_edge_is_left_open)
{
    gv_arena arena = {0};
    gv_reference reference;
    gv_begin_scene(&scene, (gv_targets){.colours = {GV_R8G8B8A8_UINT}}, &(gv_rng){1});
    gv_add_draw(&scene, &(const gv_draw_state){0})->noise = 0;
    gv_add_vertex(&scene, 0, 0, 0, 7);
    gv_add_vertex(&scene, 4 * GV_SUBPIXELS, 0, 0, 8);
    gv_add_vertex(&scene, 0, 4 * GV_SUBPIXELS, 0, 9);
    assert_true(gv_rasterize(&scene, limits, &arena, &reference));
    assert_true(reference.samples[0].least == 6 && reference.samples[0].most == 10);
    assert_true(reference.colours[0][2].value[0] == 7 && reference.colours[0][2].error[0] == 0);
    assert_true(isinf(reference.colours[0][3].error[0]));
    gv_arena_clear(&arena);
}

TEST(address_modes_choose_vulkans_texels)
{
    const gv_bounded texels[] = {{.value = {10}}, {.value = {11}}, {.value = {12}}, {.value = {13}}};
    const double before[] = {12, 11, 10, 1}, after[] = {11, 12, 13, 1};
    for (gv_address_mode mode = GV_REPEAT; mode <= GV_BORDER; mode++) {
        gv_texture texture = {GV_R8_UINT, GV_TEXTURE_FLAT, {4, 1, 1}, 1, mode, .texels = {texels}};
        assert_true(gv_filter_level(&texture, 0, (const double[]){-1.5 / 4, 0.5, 0}).value[0] == before[mode]);
        assert_true(gv_filter_level(&texture, 0, (const double[]){5.5 / 4, 0.5, 0}).value[0] == after[mode]);
    }
}

TEST(most_rays_are_decided_and_many_hit)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        gv_ray_scene rays;
        gv_make_ray_scene(&(gv_rng){seed}, &rays);
        size_t hits = 0, open = 0, count = GV_RAY_SIDE * GV_RAY_SIDE;
        for (uint32_t i = 0; i < count; i++) {
            gv_bounded hit = gv_make_ray(&rays, i, &(gv_lookup){0});
            hits += hit.value[0] > 0;
            open += isinf(hit.error[0]) != 0;
        }
        assert_true(hits > count / 3 && hits < count && open < count / 20);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texels_decode_to_known_values),
        cmocka_unit_test(random_texels_are_ordinary_numbers_and_depths_lie_below_one),
        cmocka_unit_test(a_mesh_tiles_the_picture_and_has_edges_through_pixels_centres),
        cmocka_unit_test(every_scene_draws_something_leaves_little_open_and_blends_only_what_fp16_holds),
        cmocka_unit_test(a_sample_on_an_edge_is_left_open),
        cmocka_unit_test(address_modes_choose_vulkans_texels),
        cmocka_unit_test(most_rays_are_decided_and_many_hit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
