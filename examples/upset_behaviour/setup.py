from setuptools import setup

NAME = "upset_behaviour"

setup(
    name=NAME,
    version="0.1.0",
    description="An example: reacts when someone starts and stops sounding upset",
    license="Apache-2.0",
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"node = {NAME}.node:main"]},
)
