"""Small MD5 files, written out by hand."""

# The elbow is two up, turned a quarter about Z: a stored z of -sqrt(1/2) goes with w = -sqrt(1/2).
ARM = """MD5Version 10
commandline "-game a // b { }"
numJoints 2
numMeshes 1
joints {
  "root" -1 ( 0 0 0 ) ( 0 0 0 ) // comment
  "left elbow" 0 ( 0 0 2 ) ( 0 0 -0.70710678 )
}
mesh {
  // vert 9 in a comment
  shader "textures/arm"
  numverts 3
  vert 0 ( 0 0 ) 0 1
  vert 1 ( 1 0 ) 1 1
  vert 2 ( 0 1 ) 2 2
  numtris 1
  tri 0 0 1 2
  numweights 4
  weight 0 0 1 ( 0 0 0 )
  weight 1 1 1 ( 1 0 0 )
  weight 2 0 0.5 ( 0 0 2 )
  weight 3 1 0.5 ( 0 0 0 )
}
"""

# The elbow is straight, and rises from 2 to 6 in half a second.
LIFT = """MD5Version 10
commandline ""
numFrames 3
numJoints 2
frameRate 4
numAnimatedComponents 1
hierarchy {
  "root" -1 0 0
  "left elbow" 0 4 0
}
bounds { ( 0 0 0 ) ( 1 1 1 ) ( 0 0 0 ) ( 1 1 1 ) ( 0 0 0 ) ( 1 1 1 ) }
baseframe { ( 0 0 0 ) ( 0 0 0 ) ( 0 0 9 ) ( 0 0 0 ) }
frame 0 { 2 }
frame 1 { 4 }
frame 2 { 6 }
"""
