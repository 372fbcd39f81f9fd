"""The API's OpenAPI description, and a page of it that loads nothing."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

from kegcl.qa._reporting.pages import page_text
from kegcl.qa._serving.bodies import Asked, Fault, Many, ToExplain, Topic

_REQUESTS = (Asked, Many, ToExplain, Topic)
_REFERENCE = "#/components/schemas/{model}"


def described(requests: Sequence[type[BaseModel]], reply: Any) -> dict[str, Any]:
    """The arguments that describe a route which reads its own body."""
    schemas = [{"$ref": _REFERENCE.format(model=each.__name__)} for each in requests]
    body = {"required": True, "content": {"application/json": {"schema": {"anyOf": schemas}}}}
    return {
        "response_model": reply,
        "responses": {"4XX": {"model": Fault}, 503: {"model": Fault}},
        "openapi_extra": {"requestBody": body},
    }


def api_page(app: FastAPI) -> str:
    """Call it once the routes are there. It also completes /openapi.json."""
    description = app.openapi()
    schemas = description["components"]["schemas"]
    for each in _REQUESTS:
        schemas[each.__name__] = each.model_json_schema(ref_template=_REFERENCE)
        schemas[each.__name__].pop("$defs", None)
    app.openapi = lambda: description  # type: ignore[method-assign]
    return page_text("api", data=None, api=description, type_of=_type_of)


def _type_of(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema:
        return " or ".join(map(_type_of, schema["anyOf"]))
    if "prefixItems" in schema:
        return f"[{', '.join(map(_type_of, schema['prefixItems']))}]"
    return (
        f"list of {_type_of(schema['items'])}"
        if "items" in schema
        else schema.get("type", "object")
    )
