from setuptools import setup

NAME = "dialogue_prompt"

setup(
    name=NAME,
    version="0.1.0",
    description="An example: tells a language model who spoke and how they sounded",
    license="Apache-2.0",
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"node = {NAME}.node:main"]},
)
