unit_suites += {'modules-queue': [files('queue.c'), [rule_loader]]}
