"""Compiled loops of subgraph retrieval. Each handles many subgraphs, laid out as `Ragged`.

Set membership is a stamp array: `stamp[concept] == row` means that the concept is in this row's
set, so nothing has to be cleared between rows.
"""

from typing import Any

import numpy as np
from numba import int64
from numba.extending import intrinsic

from kegcl._runtime.compiling import compiled, compiled_for_floats


@compiled
def _with_room(array: np.ndarray, size: int) -> np.ndarray:
    if size <= len(array):
        return array
    return np.concatenate((array, np.empty(size, array.dtype)))


@compiled
def _best_linked(
    bridges: np.ndarray, seeds: np.ndarray, neighbors: np.ndarray, offsets: np.ndarray, limit: int
) -> np.ndarray:
    links = np.zeros(len(offsets) - 1, np.int32)
    for seed in seeds:
        for neighbor in neighbors[offsets[seed] : offsets[seed + 1]]:
            links[neighbor] += 1
    return bridges[np.sort(np.argsort(-links[bridges], kind="mergesort")[:limit])]


@compiled
def add_bridges(
    seeds: np.ndarray,
    seed_offsets: np.ndarray,
    neighbors: np.ndarray,
    offsets: np.ndarray,
    limit: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's seeds, then, by id, up to `limit` other concepts adjacent to two or more."""
    row_count = len(seed_offsets) - 1
    # 2·row: adjacent to one seed so far. 2·row + 1: already among the nodes.
    stamp = np.full(len(offsets) - 1, -1, np.int32)
    nodes = np.empty(0, np.int32)
    node_offsets = np.zeros(row_count + 1, np.int64)
    size = 0
    for row in range(row_count):
        row_seeds = seeds[seed_offsets[row] : seed_offsets[row + 1]]
        room = len(row_seeds)
        for seed in row_seeds:
            room += offsets[seed + 1] - offsets[seed]
        nodes = _with_room(nodes, size + room)
        for seed in row_seeds:
            stamp[seed] = 2 * row + 1
            nodes[size] = seed
            size += 1
        first_bridge = size
        for seed in row_seeds:
            for neighbor in neighbors[offsets[seed] : offsets[seed + 1]]:
                if stamp[neighbor] < 2 * row:
                    stamp[neighbor] = 2 * row
                elif stamp[neighbor] == 2 * row:
                    stamp[neighbor] = 2 * row + 1
                    nodes[size] = neighbor
                    size += 1
        nodes[first_bridge:size].sort()
        if size - first_bridge > limit:
            kept = _best_linked(nodes[first_bridge:size], row_seeds, neighbors, offsets, limit)
            size = first_bridge + limit
            nodes[first_bridge:size] = kept
        node_offsets[row + 1] = size
    return nodes[:size].copy(), node_offsets


@compiled
def induced_edges(
    nodes: np.ndarray, node_offsets: np.ndarray, other_end: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The edges among each row's nodes, where every edge is listed under one of its ends.

    Returns their places in that listing, both ends as positions in the row, and row offsets.
    """
    row_count = len(node_offsets) - 1
    position = np.full(len(offsets) - 1, -1, np.int16)
    places = np.empty(0, np.int32)
    owners = np.empty(0, np.int16)
    others = np.empty(0, np.int16)
    edge_offsets = np.zeros(row_count + 1, np.int64)
    size = 0
    for row in range(row_count):
        row_nodes = nodes[node_offsets[row] : node_offsets[row + 1]]
        room = size
        for index, node in enumerate(row_nodes):
            position[node] = index
            room += offsets[node + 1] - offsets[node]
        places = _with_room(places, room)
        owners = _with_room(owners, room)
        others = _with_room(others, room)
        for index, node in enumerate(row_nodes):
            for place in range(offsets[node], offsets[node + 1]):
                # Writing first and keeping it or not spares a branch that is hard to predict.
                other = position[other_end[place]]
                places[size], owners[size], others[size] = place, index, other
                size += other >= 0
        for node in row_nodes:
            position[node] = -1
        edge_offsets[row + 1] = size
    return places[:size].copy(), owners[:size].copy(), others[:size].copy(), edge_offsets


@compiled_for_floats
def row_similarities(
    vectors: np.ndarray, nodes: np.ndarray, node_offsets: np.ndarray, queries: np.ndarray
) -> np.ndarray:
    """⟨vectors[node], queries[row]⟩ for each node of each row, with no [nodes, width] copy."""
    similarity = np.empty(len(nodes), np.float32)
    for row in range(len(queries)):
        query = queries[row]
        for index in range(node_offsets[row], node_offsets[row + 1]):
            vector = vectors[nodes[index]]
            total = np.float32(0)
            for column in range(len(query)):
                total += vector[column] * query[column]
            similarity[index] = total
    return similarity


@compiled
def pagerank(
    node_offsets: np.ndarray, head: np.ndarray, tail: np.ndarray, edge_offsets: np.ndarray
) -> np.ndarray:
    """PageRank within each row, with edges walked both ways and a damping factor of 0.85."""
    damping, tolerance = 0.85, 1e-5
    ranks = np.empty(node_offsets[-1], np.float32)
    for row in range(len(node_offsets) - 1):
        count = node_offsets[row + 1] - node_offsets[row]
        if count == 0:
            continue
        edges = range(edge_offsets[row], edge_offsets[row + 1])
        degree = np.zeros(count)
        for edge in edges:
            degree[head[edge]] += 1
            degree[tail[edge]] += 1
        rank, share, inflow = np.full(count, 1 / count), np.zeros(count), np.zeros(count)
        change = 1.0
        while change > tolerance:
            stranded = 0.0
            for node in range(count):
                inflow[node] = 0
                if degree[node]:
                    share[node] = rank[node] / degree[node]
                else:
                    stranded += rank[node]
            for edge in edges:
                inflow[head[edge]] += share[tail[edge]]
                inflow[tail[edge]] += share[head[edge]]
            change = 0.0
            for node in range(count):
                updated = (1 - damping + damping * stranded) / count + damping * inflow[node]
                change += abs(updated - rank[node])
                rank[node] = updated
        for node in range(count):
            ranks[node_offsets[row] + node] = rank[node]
    return ranks


@compiled
def best_neighbors(
    centres: np.ndarray,
    centre_offsets: np.ndarray,
    members: np.ndarray,
    member_offsets: np.ndarray,
    scores: np.ndarray,
    neighbors: np.ndarray,
    offsets: np.ndarray,
    count: int,
) -> np.ndarray:
    stamp = np.full(len(offsets) - 1, -1, np.int32)
    score, found = np.empty(len(stamp), np.float32), np.empty(len(stamp), np.float32)
    means = np.zeros(len(centres), np.float32)
    for row in range(len(centre_offsets) - 1):
        for at in range(member_offsets[row], member_offsets[row + 1]):
            stamp[members[at]], score[members[at]] = row, scores[at]
        for at in range(centre_offsets[row], centre_offsets[row + 1]):
            size = 0
            for neighbor in neighbors[offsets[centres[at]] : offsets[centres[at] + 1]]:
                if stamp[neighbor] == row:
                    found[size] = score[neighbor]
                    size += 1
            if size:
                means[at] = np.sort(found[:size])[-count:].mean()
    return means


@intrinsic
def _ones(_typing: Any, bits: Any) -> Any:
    """How many of a uint64's bits are set, in one instruction. numba has no such function."""
    return int64(bits), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@compiled
def nearest_signs(signs: np.ndarray, query: np.ndarray, count: int) -> np.ndarray:
    """The `count` rows that differ from `query` in the fewest bits, the earliest among equals."""
    distances = np.empty(len(signs), np.int16)
    at_distance = np.zeros(64 * len(query) + 1, np.int64)
    for row in range(len(signs)):
        distance = 0
        for part in range(len(query)):
            distance += _ones(signs[row, part] ^ query[part])
        distances[row] = distance
        at_distance[distance] += 1
    furthest = np.searchsorted(np.cumsum(at_distance), min(count, len(signs)))
    spare = count - at_distance[:furthest].sum()
    found, size = np.empty(count, np.int64), 0
    for row in range(len(signs)):
        if distances[row] < furthest or (distances[row] == furthest and spare > 0):
            spare -= distances[row] == furthest
            found[size] = row
            size += 1
    return found[:size]
