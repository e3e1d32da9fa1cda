"""Copies runs out of an ML Metadata server as JSON, or back into one, with its own library.

Usage: metadata_copy.py HOST PORT dump RUN_ID... | metadata_copy.py HOST PORT load < JSON
"""

import json
import sys

from google.protobuf.json_format import MessageToDict, ParseDict
from ml_metadata.metadata_store.metadata_store import MetadataStore
from ml_metadata.proto import metadata_store_pb2 as proto

KINDS = {"context": proto.Context, "artifact": proto.Artifact, "execution": proto.Execution}


def dump(store, runs):
    own = [store.get_context_by_type_and_name("system.PipelineRun", run) for run in runs]
    parents = [p for run in own for p in store.get_parent_contexts_by_context(run.id)]
    contexts = {context.id: context for context in (*parents, *own)}
    executions = {e.id: e for run in own for e in store.get_executions_by_context(run.id)}
    events = store.get_events_by_execution_ids(list(executions))
    artifacts = store.get_artifacts_by_id(sorted({event.artifact_id for event in events}))

    def rows(nodes, contexts_of):
        return [
            {
                "node": MessageToDict(node),
                "in": [c.id for c in contexts_of(node.id) if c.id in contexts],
            }
            for node in sorted(nodes, key=lambda node: node.id)
        ]

    return {
        "context": rows(contexts.values(), lambda _: ()),
        "artifact": rows(artifacts, store.get_contexts_by_artifact),
        "execution": rows(executions.values(), store.get_contexts_by_execution),
        "events": [MessageToDict(event) for event in events],
    }


def load(store, copy):
    """The store gives new ids, so those that properties name are changed to match."""
    ids = {kind: {} for kind in KINDS}
    for kind, message in KINDS.items():
        for row in copy[kind]:
            node = ParseDict(row["node"], message())
            old = node.id
            node.ClearField("id")
            node_type = getattr(proto, f"{message.__name__}Type")(name=node.type)
            node.type_id = getattr(store, f"put_{kind}_type")(node_type)
            values = node.custom_properties
            if "parent_dag_id" in values:
                parent = values["parent_dag_id"]
                parent.int_value = ids[kind].get(parent.int_value, 0)
            if "cached_execution_id" in values and values["cached_execution_id"].string_value:
                cached = values["cached_execution_id"]
                cached.string_value = str(ids[kind][int(cached.string_value)])
            [new] = getattr(store, f"put_{kind}s")([node])
            ids[kind][old] = new
            links = [{"context_id": ids["context"][c], f"{kind}_id": new} for c in row["in"]]
            store.put_attributions_and_associations(
                [proto.Attribution(**link) for link in links if kind == "artifact"],
                [proto.Association(**link) for link in links if kind == "execution"],
            )
    events = [ParseDict(event, proto.Event()) for event in copy["events"]]
    for event in events:
        event.artifact_id = ids["artifact"][event.artifact_id]
        event.execution_id = ids["execution"][event.execution_id]
    store.put_events(events)


host, port, action, *arguments = sys.argv[1:]
server = MetadataStore(proto.MetadataStoreClientConfig(host=host, port=int(port)))
print(
    json.dumps(dump(server, arguments) if action == "dump" else load(server, json.load(sys.stdin)))
)
