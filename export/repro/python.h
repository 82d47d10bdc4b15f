// What Python's values and the file around them agree on.
#pragma once

#include "export/repro/repro.h"

enum {
    PYTHON_DATETIME = NEEDS_FIRST_OWN,
    PYTHON_DECIMAL = NEEDS_FIRST_OWN << 1,
    PYTHON_PATHLIB = NEEDS_FIRST_OWN << 2,
    PYTHON_UUID = NEEDS_FIRST_OWN << 3,
    PYTHON_ZONES = NEEDS_FIRST_OWN << 4,
    PYTHON_NUMPY = NEEDS_FIRST_OWN << 5,
    PYTHON_PUBSUB = NEEDS_FIRST_OWN << 6,
    PYTHON_INSTANCE = NEEDS_FIRST_OWN << 7,
    PYTHON_MEMBER = NEEDS_FIRST_OWN << 8,
    PYTHON_PANE = NEEDS_FIRST_OWN << 9,
    PYTHON_NAMESPACE = NEEDS_FIRST_OWN << 10,
    PYTHON_PANDAS = NEEDS_FIRST_OWN << 11,
    PYTHON_CLASSES = PYTHON_INSTANCE | PYTHON_MEMBER,
};

Code *python_element(Maker *maker, const Element *element, const Coder *coder);

extern const Passage python_imports[], python_helpers[];
