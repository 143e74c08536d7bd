from eed_assist.desk.workers.worker import CoalescingWorker


def test_a_panic_is_reported_and_later_jobs_run():
    panic, seen = BaseException("Tantivy's PanicException is no Exception"), []

    def fail():
        raise panic

    worker = CoalescingWorker("test", seen.append)
    worker.submit("first", fail)
    worker.submit("second", lambda: seen.append("ran"))
    worker.close(10)
    assert seen == [panic, "ran"]
