"""Settings, methods, ways of acting, the compiled loop and the resumable run.

`--help` lists the methods and their settings, and must not wait for NumPy. So the methods' files, and all that
they import, use the standard library alone.
"""
