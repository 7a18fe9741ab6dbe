/* The subcommands. Each takes its own arguments, with "oracle NAME" first, and returns the exit
 * status. */
#pragma once

int diff_main(int argc, char **argv);
int eval_main(int argc, char **argv);
int convert_main(int argc, char **argv);
int sweep_main(int argc, char **argv);
int fuzz_main(int argc, char **argv);
int reduce_main(int argc, char **argv);
int triage_main(int argc, char **argv);
int promote_main(int argc, char **argv);
int minimize_main(int argc, char **argv);
int merge_main(int argc, char **argv);
int plugin_main(int argc, char **argv);
int probe_main(int argc, char **argv);
int bench_main(int argc, char **argv);
int backends_main(int argc, char **argv);
