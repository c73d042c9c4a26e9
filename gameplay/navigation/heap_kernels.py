"""A binary heap of whole numbers. Its first cell is its size."""

from replication.jit import Array, shared


@shared
def push(heap: Array, key: int) -> None:
    heap[0] += 1
    at = heap[0]
    while at > 1 and heap[at >> 1] > key:
        heap[at] = heap[at >> 1]
        at >>= 1
    heap[at] = key


@shared
def pop(heap: Array) -> int:
    least: int = heap[1]
    key, size, at = heap[heap[0]], heap[0] - 1, 1
    heap[0] = size
    while 2 * at <= size:
        child = 2 * at + (2 * at < size and heap[2 * at + 1] < heap[2 * at])
        if heap[child] >= key:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = key
    return least
