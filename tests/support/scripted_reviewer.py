"""Scripted replies for a review's agents. They prove control flow, never accuracy."""

import re


def columns_like(**known):
    """Each request becomes the first of `known` whose name it holds."""

    def reply(request):
        def column(number, text):
            name = next(name for name in known if name in text.lower())
            return {"request": int(number), "name": name, "question": text, "words": [name], **known[name]}

        requests = re.findall(r"^(\d+)\. (.*)", request.user.partition("Requests:")[2], re.MULTILINE)
        return {"columns": [column(*asked) for asked in requests]}

    return reply


def documents_in(request):
    return request.user.split("## Document ")[1:]


def names_read(requests):
    return [
        re.match(r"\d+: (.*?);", text)[1]
        for r in requests
        if r.form == "CellsReply"
        for text in documents_in(r)
    ]


def cells_by(**patterns):
    """A perfect reader of what it is shown. A pattern's group is the value; with no group, that is yes."""

    def cell(number, text, name):
        found = re.search(rf"^(\d+): .*?{patterns[name]}", text, re.MULTILINE)
        value = found and (found[2] if found.re.groups > 1 else True)
        said = {"value": value, "written": str(value), "sentences": [int(found[1])]} if found else {}
        return {"document": number, "column": name, **said}

    def reply(request):
        asked = [name for name in patterns if f"\n- {name} (" in request.system]
        return {
            "cells": [
                cell(n, text, name) for n, text in enumerate(documents_in(request), 1) for name in asked
            ]
        }

    return reply
