/* What people read on a terminal, and the one line that a scheduler keeps. */
#include "report/formats/sample.h"

#include <gpuvet/text.h>

static const char *of(gv_report *report, gv_format format)
{
    const char *text = written(report, format, 0);
    gv_report_destroy(report);
    return text;
}

TEST(each_check_has_an_aligned_line_with_its_telling_metrics)
{
    gv_report *report = sample_report();
    gv_result_set_metric(report->results[0], "seconds_busy", 0.01, "s");
    const char *text = of(report, GV_FORMAT_TEXT);
    /* The time is a tie, 4.125 s, which C libraries round in different ways. */
    assert_contains(text, "  FAIL  memory.patterns       4.1");
    assert_contains(text, " s  79 GiB tested, bandwidth 3.01 TB/s, errors 96\n");
    assert_contains(text, "  pass  system.loader          12 ms\n");
    assert_contains(text, "  skip  cuda.*, graphs.cuda: CUDA is not installed\n");
    assert_contains(text, "79 GiB of 79.6 GiB of memory (99%); 132 of 132 compute units\n");
    assert_contains(text, "  Timed:     arithmetic in bf16, int8\n");
}

TEST(a_long_runs_passes_share_a_line_for_each_category_but_nothing_else_does)
{
    static const gv_code hot = {"hot", GV_VERDICT_WARN, GV_ACTION_MONITOR, ""};
    gv_report *report = saved_report("h100-second");
    const char *text = written(report, GV_FORMAT_TEXT, 0);
    assert_contains(text, "  pass  memory, 5 checks        4.45 s  77.9 GiB tested, bandwidth 2.99 TB/s, device to");
    assert_contains(text, "  pass  recovery, 6 checks      4.22 s\n");
    assert_contains(text, "  Timed:     arithmetic in fp16, fp32, fp64, int32, bf16, tf32, int8, e4m3, e5m2\n");
    assert_contains(text, "  Load:      700 W on average (limit 700 W, brief peak 842 W); at its hottest 57 C in "
                          "memory, 56 C in the core\n");
    assert_lacks(text, "memory.patterns");
    assert_contains(written(report, GV_FORMAT_MARKDOWN, 0), "| memory.patterns | pass |");

    const gv_device *gpu = report->devices[0];
    gv_result_add_finding(gpu->results[gpu->result_count - 1], &hot, "It is hot.");
    text = of(report, GV_FORMAT_TEXT);
    assert_contains(text, "  pass  recovery, 5 checks ");
    assert_contains(text, "  WARN  recovery.reopen ");
}

TEST(findings_come_worst_first_with_evidence_and_replay)
{
    const char *failure = strstr(of(sample_report(), GV_FORMAT_TEXT), "FAIL GPU 1, memory.patterns: memory_stuck_bit");
    assert_non_null(failure);
    assert_contains(failure, "offsets 55834574848, 55834574852, 3, 4 and 2 more");
    assert_contains(failure, "gpuvet --only memory.patterns --device 1 --seed 8812");
    assert_contains(failure, "WARN GPU 0, multi-gpu.transfers: link_narrow");
    assert_contains(failure, "FAIL: GPU 1 is faulty: do not buy it");
}

TEST(the_closing_sentence_never_overstates)
{
    static const gv_code busy = {"busy", GV_VERDICT_INCOMPLETE, GV_ACTION_RETEST, ""};
    assert_contains(of(small_report(GV_DEVICE_DISCRETE, NULL), GV_FORMAT_TEXT), "covered 99% of its memory");
    assert_contains(of(small_report(GV_DEVICE_DISCRETE, &busy), GV_FORMAT_TEXT), "INCOMPLETE: This is not a pass");
    gv_report *software = small_report(GV_DEVICE_SOFTWARE, NULL);
    assert_contains(written(software, GV_FORMAT_TEXT, 0), "PASS: Your test passed on a software device");
    assert_lacks(written(software, GV_FORMAT_TEXT, 0), "doctor");
    software->preset = "quick";
    assert_contains(of(software, GV_FORMAT_TEXT), "PASS: The checks passed on a software device. It runs on the CPU");
    assert_contains(of(small_report(GV_DEVICE_SOFTWARE, NULL), GV_FORMAT_LINE), "no GPU tested");
    assert_contains(of(gv_report_create(NULL), GV_FORMAT_TEXT), "INCOMPLETE: No GPU was tested");
    gv_report *without_memory = small_report(GV_DEVICE_DISCRETE, NULL);
    without_memory->devices[0]->results[0]->metric_count = 0;
    assert_contains(written(without_memory, GV_FORMAT_TEXT, 0), "PASS: Your test passed on 1 GPU.\n");
    without_memory->preset = "default";
    assert_contains(of(without_memory, GV_FORMAT_TEXT), "in 1 check. A memory test was not part of this run.\n");
}

TEST(a_small_share_of_memory_is_called_a_sample)
{
    gv_report *report = small_report(GV_DEVICE_DISCRETE, NULL);
    gv_result_set_metric(report->devices[0]->results[0], "bytes_tested", 0x1p30, "B");
    gv_result_set_metric(report->devices[0]->results[0], "bytes_total", 140 * 0x1p30, "B");
    report->host = NULL;
    const char *text = of(report, GV_FORMAT_TEXT);
    assert_lacks(text, "on unknown");
    assert_contains(text, "  Coverage:  1 GiB of memory, as a sample of the 140 GiB\n");
    assert_contains(text, "which covered a small sample of its memory.");
}

TEST(the_closing_sentence_counts_the_checks_listed_under_the_gpu)
{
    assert_contains(of(saved_report("h100-second"), GV_FORMAT_TEXT), "right answers in 68 checks, which");
    gv_report *report = small_report(GV_DEVICE_DISCRETE, NULL);
    report->preset = "default";
    gv_device *second = gv_report_add_device(report, NULL);
    gv_report_add_result(report, NULL, "system.host")->verdict = GV_VERDICT_PASS;
    gv_report_add_result(report, second, "device.a")->verdict = GV_VERDICT_PASS;
    second->results[0]->tested_gpu = true;
    gv_report_conclude(report, NULL);
    assert_contains(written(report, GV_FORMAT_TEXT, 0),
                    "Both GPUs gave only right answers in 1 check each. Not every GPU had a memory test.\n");
    gv_report_add_result(report, second, "device.b")->verdict = GV_VERDICT_PASS;
    assert_contains(of(report, GV_FORMAT_TEXT), "in 3 checks between them.");
}

TEST(the_hottest_sensor_comes_first)
{
    gv_report *report = small_report(GV_DEVICE_DISCRETE, NULL);
    gv_result *result = report->devices[0]->results[0];
    gv_result_set_metric(result, "temperature_peak", 73, "C");
    assert_contains(written(report, GV_FORMAT_TEXT, 0), "  Load:      at its hottest 73 C\n");
    gv_result_set_metric(result, "temperature_peak.memory", 84, "C");
    assert_contains(written(report, GV_FORMAT_MARKDOWN, 0), "at its hottest 84 C in memory, 73 C in the core\n");
    gv_result_set_metric(result, "temperature_peak.memory", 60, "C");
    assert_contains(of(report, GV_FORMAT_TEXT), "at its hottest 73 C in the core, 60 C in memory\n");
}

TEST(evidence_and_metrics_are_told_in_plain_words_and_units)
{
    gv_report *report = sample_report();
    gv_result *result = report->devices[1]->results[0];
    gv_fields *evidence = &result->findings[0]->evidence;
    gv_set_number(evidence, "max_clock", 1.98e9);
    gv_set_number(evidence, "slice_bytes", 4097);
    gv_set_number(evidence, "overclock", 2000);
    gv_result_set_metric(report->results[0], "level1_speed", 1.38e13, "B/s");
    const char *text = of(report, GV_FORMAT_TEXT);
    assert_contains(text, "max clock 1.98 GHz; slice bytes 4.00 KiB (4097 B); overclock 2000\n");
    assert_contains(text, "level-1 cache 13.8 TB/s");
}

TEST(checks_that_did_not_run_for_one_reason_are_told_once)
{
    static const gv_code not_run = {"not_run", GV_VERDICT_INCOMPLETE, GV_ACTION_RETEST, ""};
    gv_report *report = small_report(GV_DEVICE_DISCRETE, NULL);
    const char *ids[] = {"tensor.a", "graphs.c", "tensor.b"};
    for (size_t i = 0; i < GV_COUNT(ids); i++) {
        gv_result *result = gv_report_add_result(report, report->devices[0], ids[i]);
        gv_set_text(gv_evidence(gv_result_add_finding(result, &not_run, "It is busy.")), "remedy", "Wait.");
    }
    assert_contains(written(report, GV_FORMAT_MARKDOWN, 0), "GPU 0, tensor.a and 2 more checks");
    const char *text = of(report, GV_FORMAT_TEXT);
    assert_contains(text, "  INCOMPLETE  tensor.*, graphs.c: It is busy.\n");
    assert_contains(text, "GPU 0, tensor.a and 2 more checks: not_run\n  It is busy.\n\n");
    assert_contains(text, "GPU 0: It is busy.\n  To do:     Wait. Then test again.\n");
    assert_lacks(text, "tensor.b");
}

TEST(a_gpu_that_is_not_in_the_report_is_named_by_its_index)
{
    static const gv_code refused = {"refused", GV_VERDICT_FAIL, GV_ACTION_RESET, ""};
    gv_report *report = small_report(GV_DEVICE_DISCRETE, NULL);
    gv_result_add_finding(gv_report_add_result(report, NULL, "system.discovery"), &refused, "No.")->device_index = 5;
    gv_report_conclude(report, NULL);
    assert_string_equal(of(report, GV_FORMAT_LINE), "gpuvet fail: GPU 5 refused (reset)\n");
}

TEST(a_users_own_test_does_not_condemn_the_card)
{
    static const gv_code wrong = {"wrong", GV_VERDICT_FAIL, GV_ACTION_RETEST, ""};
    gv_report *report = small_report(GV_DEVICE_DISCRETE, &wrong);
    assert_contains(written(report, GV_FORMAT_TEXT, 0), "does not by itself show");
    report->preset = "default";
    assert_contains(of(report, GV_FORMAT_TEXT), "cannot be trusted");
}

TEST(only_the_writers_own_colours_reach_a_terminal)
{
    gv_report *report = hostile_report();
    assert_contains(written(report, GV_FORMAT_TEXT, GV_WRITE_COLOUR), "\033[1;31mFAIL\033[0m");
    const char *text = of(report, GV_FORMAT_TEXT);
    assert_null(strpbrk(text, "\033\r\x9b\xff"));
    assert_contains(text, "[31m ? caf\xc3\xa9");
}

TEST(plain_text_keeps_letters_and_loses_what_a_terminal_obeys)
{
    char text[] = "caf\xc3\xa9\xc2\x9b[2J\xff\033\nend";
    gv_make_plain(text);
    assert_string_equal(text, "caf\xc3\xa9 [2J?  end");
}

TEST(the_line_names_the_worst_finding_in_80_harmless_characters)
{
    assert_string_equal(of(sample_report(), GV_FORMAT_LINE),
                        "gpuvet fail: GPU 1 0000:28:00.0 memory_stuck_bit (replace), +1 more\n");
    assert_string_equal(of(small_report(GV_DEVICE_DISCRETE, NULL), GV_FORMAT_LINE), "gpuvet pass: 1 GPU, 1 check\n");
    const char *line = of(hostile_report(), GV_FORMAT_LINE);
    assert_int_equal(strcspn(line, "\n\"'`\\\033\xc3"), 80);
    assert_int_equal(strlen(line), 81);
}

TEST(a_start_time_means_the_same_in_any_zone)
{
    const char *times[] = {"2028-02-29T23:30:00Z", "2028-03-01 05:00:00.000+05:30", "2028-02-29T20:00:00-0330"};
    for (size_t i = 0; i < GV_COUNT(times); i++) {
        gv_report *report = sample_report();
        report->started = times[i];
        assert_contains(written(report, GV_FORMAT_PROMETHEUS, 0), "timestamp_seconds 1835479800\n");
        assert_contains(of(report, GV_FORMAT_OCP), "\"2028-02-29T23:30:00.000Z\"");
    }
}

TEST(formats_are_found_by_name_and_by_extension)
{
    gv_format format;
    assert_int_equal(gv_parse_format(" JSON ", &format, NULL), GV_OK);
    assert_int_equal(format, GV_FORMAT_JSON);
    assert_int_equal(gv_format_for_path("a.b/Report.TXT", &format, NULL), GV_OK);
    assert_int_equal(format, GV_FORMAT_TEXT);
    assert_int_equal(gv_format_for_path("a.json/report", &format, NULL), GV_ERROR_ARGUMENT);
    assert_int_equal(gv_parse_format("yaml", &format, NULL), GV_ERROR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_check_has_an_aligned_line_with_its_telling_metrics),
        cmocka_unit_test(a_long_runs_passes_share_a_line_for_each_category_but_nothing_else_does),
        cmocka_unit_test(findings_come_worst_first_with_evidence_and_replay),
        cmocka_unit_test(the_closing_sentence_never_overstates),
        cmocka_unit_test(a_small_share_of_memory_is_called_a_sample),
        cmocka_unit_test(the_closing_sentence_counts_the_checks_listed_under_the_gpu),
        cmocka_unit_test(the_hottest_sensor_comes_first),
        cmocka_unit_test(evidence_and_metrics_are_told_in_plain_words_and_units),
        cmocka_unit_test(checks_that_did_not_run_for_one_reason_are_told_once),
        cmocka_unit_test(a_gpu_that_is_not_in_the_report_is_named_by_its_index),
        cmocka_unit_test(a_users_own_test_does_not_condemn_the_card),
        cmocka_unit_test(only_the_writers_own_colours_reach_a_terminal),
        cmocka_unit_test(plain_text_keeps_letters_and_loses_what_a_terminal_obeys),
        cmocka_unit_test(the_line_names_the_worst_finding_in_80_harmless_characters),
        cmocka_unit_test(a_start_time_means_the_same_in_any_zone),
        cmocka_unit_test(formats_are_found_by_name_and_by_extension),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
